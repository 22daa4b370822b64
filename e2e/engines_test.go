package e2e

import (
	"path"
	"reflect"
	"runtime"
	"testing"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

// features are the tests that are run again on each engine. Together they use
// every part of the store through the API. Add a new feature's broadest test.
var features = []func(*testing.T){
	TestNewLinkKeepsEveryField,
	TestSameRequestGetsTheSameLinkWhileItIsActive,
	TestIdempotencyKeyOutranksTheRulesOfReuse,
	TestBatchAnswersEachRowInOrder,
	TestFieldsMayReachTheirLimitsButNotPassThem,
	TestDestinationCasesGiveTheirExactLocation,
	TestAliasIsTakenInEveryCaseAndByGeneratedCodes,
	TestLookUpForgivesWhatMessagesAttach,
	TestOneStoreServesEveryGeneratorInTurn,
	TestPlainCodesCountWithNoGapAcrossCleanRestarts,
	TestHashedCodeIsHandedOutAgainOnlyWhereReuseAllows,
	TestDestinationFindsAllItsLinksUnderEachKindOfReuse,
	TestEditChangesOnlyWhatItNames,
	TestMovedLinkIsNotReusedForItsOldDestination,
	TestDeletedCodeIsGoneAndNeverGivenOutAgain,
	TestCursorsGiveEachLinkOnceNewestFirst,
	TestFiltersNarrowTheListAloneAndTogether,
	TestPreviewsDoNotInflateStatistics,
	TestStatsCommandComparesChannelsAndWritesSafeCSV,
	TestAKeyShowsItsLastUseUntilItIsRevoked,
	TestARemovedUsersKeysStopAndLinksGoOn,
	TestTheFirstRuleThatHoldsGivesTheDestinationAndIsCounted,
	TestTheFallbackAppliesOnlyBeforeTheStartAndAfterTheEnd,
	TestRulesMayReachTheirLimitsButNotPassThem,
	TestImportKeepsCodesAndOverwritesNothing,
	TestAnExportRestoresTheSameLinks,
	TestTheAuditLogSaysWhoDidWhatAndWhen,
	TestAUserBanCoversTheirLinksAcrossARestart,
	TestBansLoadFromAListOrAHostsFile,
	TestAnAdminBansFromAReport,
	TestOnlyADomainWithoutLinksCanBeRemoved,
	TestAPasswordGuardsALinkOnBothListeners,
	TestExactlyMaxVisitsGetThroughAndACrashGivesNoneBack,
	TestSigningOutEndsOneSessionAndANewPasswordAllOthers,
	TestAMemberListsAndRevokesTheirOwnKeys,
	TestATeamOwnsWhatItsEditorsMake,
	TestALeaversLinksAndStatisticsPassToTheHeir,
	TestAFirstSignOnMakesANewUserAndTakesOverNobody,
	TestAWebhookGetsEachEventThatItAskedFor,
	TestTheFeedGivesEachKeptClickOnceInOrder,
	TestOrdersAreCreditedSummedAnnouncedAndErased,
	TestShlinksListsFollowDatesAndItsTagsAreRenamed,
}

func nameOf[F any](function F) string {
	return path.Ext(runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name())[1:]
}

func TestEachEngine(t *testing.T) {
	for _, name := range cluster.Engines {
		t.Run(string(name), func(t *testing.T) {
			engine := clustertest.Start(t, name)
			t.Run("HasEveryFeature", func(t *testing.T) {
				useEngine(t, engine)
				for _, test := range features {
					t.Run(nameOf(test), test)
				}
			})
			t.Run("OpensEveryFormatWhole", func(t *testing.T) {
				t.Parallel()
				aStoreOfEveryFormatOpensWhole(t, name, engine.(cluster.Dumper))
			})
			if name == cluster.Postgres {
				t.Run("IsUpgradedFromFormatOneUnderLoad", func(t *testing.T) {
					t.Parallel()
					aRollingUpgradeLosesNothing(t, clustertest.NewStore(t, engine), 1)
				})
			}
			// MariaDB and MySQL are fenced off as PostgreSQL is, which package sqlstore checks.
			if name == cluster.Postgres || name == cluster.MongoDB {
				t.Run("IsUpgradedUnderLoad", func(t *testing.T) {
					t.Parallel()
					aRollingUpgradeLosesNothing(t, clustertest.NewStore(t, engine), 2)
				})
				t.Run("DeliversEveryEventThroughKills", func(t *testing.T) {
					t.Parallel()
					everyEventArrivesThroughKills(t, clustertest.NewStore(t, engine))
				})
				t.Run("MatchesALedgerOfVisits", func(t *testing.T) {
					t.Parallel()
					everyFigureMatchesTheLedgerAfterKillsAndReplays(t, clustertest.NewStore(t, engine))
				})
			}
			for _, test := range []func(*testing.T, string){
				twoNodesActAsOne, twoNodesWithRedisActAsOne, aCommitWhoseAnswerIsLostMakesOneLink, aNodeThatIsCutOffServesItsCacheAndCatchesUp,
				aRestoreByTheEnginesOwnToolsRepeatsNoCode,
				aNodeGives503OnceItsStoreNeedsANewerVersion,
				aRunningServiceMovesAndGrows,
				ordersThroughTwoNodesMatchAModel, ordersSentDuringAMoveAreAllCounted,
			} {
				t.Run(nameOf(test), func(t *testing.T) {
					t.Parallel()
					test(t, clustertest.NewStore(t, engine))
				})
			}
		})
	}
}
