package checks

import "duan/internal/lib/fault"

// What the checks say. Their names are stable.
var (
	noteNeedsStore = fault.DefineNote("check-needs-store",
		"This cannot be checked until the store works.")
	noteStoreWorks = fault.DefineNote("check-store-works",
		"The store takes writes.")
	noteStoreDown = fault.DefineNote1[string]("check-store-down",
		"The store takes no writes ({error:300}). Check that its database runs, can be reached and has room. duan "+
			"then recovers by itself.")
	noteBaseURLWorks = fault.DefineNote1[string]("check-base-url-works",
		"This service answers at {url}.")
	noteBaseURLUnset = fault.DefineNote1[string]("check-base-url-unset",
		"Short links start with {url}, which was only guessed from the port. Set --base-url to the address that "+
			"visitors use.")
	noteBaseURLSilent = fault.DefineNote2[string, string]("check-base-url-silent",
		"The server cannot reach {url} ({error:300}). Check its DNS, firewall, proxy and certificate, or correct "+
			"--base-url.")
	noteBaseURLRedirects = fault.DefineNote2[string, string]("check-base-url-redirects",
		"{url} redirects to {target:200}. Set --base-url to the address that needs no redirect.")
	noteBaseURLOther = fault.DefineNote2[string, int]("check-base-url-other",
		"Something other than this service answers at {url}, with status {code}. Point its DNS or proxy here, with "+
			"every path, or correct --base-url.")
	noteProxyFine = fault.DefineNote("check-proxy-fine",
		"Recent visits show no proxy that is not trusted.")
	noteProxyUntrusted = fault.DefineNote1[string]("check-proxy-untrusted",
		"Most recent visits were forwarded by a proxy that is not trusted, such as {address}, so its visitors share "+
			"limits. If it is yours, add it to --trusted-proxies.")
	noteBackupMade = fault.DefineNote1[string]("check-backup-made",
		"The last backup was made at {time}.")
	noteFirstBackup = fault.DefineNote("check-first-backup",
		"The first backup is being made.")
	noteBackupsUnseen = fault.DefineNote("check-backups-unseen",
		"duan neither makes nor sees backups of this store. Make sure that its database's own tool does.")
	noteBackupsNotYetNeeded = fault.DefineNote("check-backups-not-yet-needed",
		"This new, local server has no backup. Set --backup-dir before you rely on it.")
	noteNoBackup = fault.DefineNote("check-no-backup",
		"There is no backup, so losing this disk would lose every link. Set --backup-dir to a folder on another disk,"+
			" or run `duan backup` regularly.")
	noteBackupOld = fault.DefineNote1[string]("check-backup-old",
		"No backup has been made since {time}. Run `duan backup`, and check --backup-dir.")
	noteBackupFailed = fault.DefineNote1[string]("check-backup-failed",
		"The scheduled backup failed ({error:300}). Check that --backup-dir can be written to and has room.")
	noteDiskFine = fault.DefineNote1[string]("check-disk-fine",
		"{size} is free.")
	noteDiskLow = fault.DefineNote2[string, string]("check-disk-low",
		"The disk of {folder} has only {size} free. Make room, or enlarge it.")
	noteClicksFine = fault.DefineNote("check-clicks-fine",
		"No clicks are held up or lost.")
	noteClicksWait = fault.DefineNote2[string, string]("check-clicks-wait",
		"{size} of clicks wait, since the store does not take them ({error:300}). They follow once it works.")
	noteClicksPileUp = fault.DefineNote1[string]("check-clicks-pile-up",
		"{size} of clicks wait, which is over half of their journal. Give the store more capacity, or raise "+
			"--journal-size.")
	noteClicksLost = fault.DefineNote2[int64, string]("check-clicks-lost",
		"{count} clicks were lost, the last at {time}. Check the disk and the store, and raise --journal-size to "+
			"outlast longer outages.")
	noteWebhooksFine = fault.DefineNote("check-webhooks-fine",
		"No admin's webhook is failing or paused.")
	noteWebhookPaused = fault.DefineNote2[string, int64]("check-webhook-paused",
		"The webhook {id} is paused, with {count} events waiting. Resume it with `duan webhook resume`, or remove it.")
	noteWebhookFailing = fault.DefineNote2[string, int64]("check-webhook-failing",
		"Deliveries to the webhook {id} fail, with {count} events waiting. `duan webhook test` says why; mend its "+
			"receiver, or remove it.")
	noteNoCertificates = fault.DefineNote("check-no-certificates",
		"This node serves no certificate.")
	noteCertificatesFine = fault.DefineNote1[string]("check-certificates-fine",
		"Certificates are valid until {time} or later.")
	noteCertificateEnds = fault.DefineNote2[string, string]("check-certificate-ends",
		"The certificate for {host:200} is valid only until {time}. Renew the file in --tls-cert, or read in the log "+
			"why automatic renewal fails.")
	noteCertificateRefused = fault.DefineNote2[string, string]("check-certificate-refused",
		"No certificate could be got for {host} ({error:300}). Point its DNS here, and open port 80 or 443.")
	noteOneClock = fault.DefineNote1[string]("check-one-clock",
		"The clock says {time}. There is no other node to compare it with.")
	noteClocksAgree = fault.DefineNote("check-clocks-agree",
		"The nodes' clocks agree.")
	noteClocksDiffer = fault.DefineNote3[string, string, int64]("check-clocks-differ",
		"The clocks of {other} and {node} differ by {seconds} seconds or more. Turn on time synchronization (NTP) on "+
			"both.")
	noteClockBeforeStore = fault.DefineNote1[string]("check-clock-before-store",
		"The clock says {time}, which is before the store was made. Turn on time synchronization (NTP).")
)
