// Makes every call of Shlink's SDK. The server has the domain go.example, --mutable-links,
// --keep-clicks, and X-Country as its --country-header.
import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { ShlinkApiClient } from '@shlinkio/shlink-js-sdk';
import { FetchHttpClient } from '@shlinkio/shlink-js-sdk/fetch';

const [baseUrl, apiKey, site] = process.argv.slice(2);
const sdk = new ShlinkApiClient(new FetchHttpClient(), { baseUrl, apiKey });

const called = new Set();
const api = new Proxy(sdk, {
  get(target, name) {
    called.add(name);
    return target[name].bind(target);
  },
});

const refused = (call, status, type, more = {}) =>
  assert.rejects(call, { status, type: `https://shlink.io/api/error/${type}`, title: /./, detail: /./, ...more });
const invalid = (call, element) => refused(call, 400, 'invalid-data', { invalidElements: [element] });
const listed = async (filters) => (await api.listShortUrls(filters)).data.map((url) => url.shortCode);
const condition = (type, matchValue, matchKey = null) => ({ type, matchKey, matchValue });

const chrome = 'AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0';
const windows = `Mozilla/5.0 (Windows NT 10.0; Win64; x64) ${chrome} Safari/537.36`;
const android = `Mozilla/5.0 (Linux; Android 10; K) ${chrome} Mobile Safari/537.36`;

async function visit(path, headers = {}, method = 'GET') {
  const answer = await fetch(`${site}/${path}`, { method, redirect: 'manual', headers: { 'User-Agent': windows, ...headers } });
  return answer.headers.get('Location') ?? answer.status;
}

async function eventually(check) {
  for (const deadline = Date.now() + 30_000; ; await pause(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

const sale = { shortCode: 'spring/sale' };
const away = { shortCode: 'away', domain: 'go.example' };
const docs = { shortCode: 'docs' };

async function service() {
  assert.deepEqual(await api.health(), { status: 'pass', version: '5.0.0' });
  await refused(api.mercureInfo(), 501, 'mercure-not-configured');
}

async function making() {
  const { dateCreated, ...made } = await api.createShortUrl({
    longUrl: 'https://example.com/sale', customSlug: sale.shortCode, title: 'Sale', tags: ['spring', 'a/b'],
    validSince: '2020-01-01T08:00:00+08:00', validUntil: '2999-01-01T00:00:00Z', maxVisits: 50,
  });
  assert.match(dateCreated, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$/);
  assert.deepEqual(made, {
    shortCode: 'spring/sale', shortUrl: `${site}/spring/sale`, longUrl: 'https://example.com/sale', domain: null,
    title: 'Sale', tags: ['spring', 'a/b'], crawlable: true, forwardQuery: true, hasRedirectRules: false,
    meta: { validSince: '2020-01-01T00:00:00+00:00', validUntil: '2999-01-01T00:00:00+00:00', maxVisits: 50 },
    visitsSummary: { total: 0, nonBots: 0, bots: 0 }, status: 'active', hasPassword: false,
  });
  assert.deepEqual(await api.getShortUrl(sale), { dateCreated, ...made });

  await api.createShortUrl({
    longUrl: 'https://example.com/away', customSlug: 'away', domain: 'go.example', tags: ['spring'],
  });
  assert.equal((await api.getShortUrl(away)).domain, 'go.example');
  await refused(api.getShortUrl({ shortCode: 'away' }), 404, 'short-url-not-found', { shortCode: 'away' });

  const again = { longUrl: 'https://example.com/docs', customSlug: 'docs', findIfExists: true };
  assert.deepEqual(await api.createShortUrl(again), await api.createShortUrl(again));
  await refused(api.createShortUrl({ ...again, findIfExists: false }), 400, 'non-unique-slug', { customSlug: 'docs' });

  const plain = { longUrl: 'https://example.com/plain' };
  const twins = [await api.createShortUrl(plain), await api.createShortUrl(plain)];
  assert.notEqual(twins[0].shortCode, twins[1].shortCode);
  for (const twin of twins) {
    await api.deleteShortUrl(twin);
    await refused(api.getShortUrl(twin), 404, 'short-url-not-found');
    await refused(api.deleteShortUrl(twin), 404, 'short-url-not-found');
  }
  await invalid(api.createShortUrl({ longUrl: 'javascript:alert(1)' }), 'longUrl');
  await invalid(api.createShortUrl({ ...plain, shortCodeLength: 12 }), 'shortCodeLength');
  await invalid(api.createShortUrl({ ...plain, domain: 'other.example' }), 'domain');
  await invalid(api.createShortUrl({ ...plain, validUntil: '2001-01-01T00:00:00Z' }), 'validUntil');
}

async function listing() {
  const { data, pagination } = await api.listShortUrls({ page: '2', itemsPerPage: 2 });
  assert.deepEqual(data, [await api.getShortUrl(sale)]);
  assert.deepEqual(pagination, {
    currentPage: 2, pagesCount: 2, itemsPerPage: 2, itemsInCurrentPage: 1, totalItems: 3,
  });
  assert.deepEqual(await listed(), ['docs', 'away', 'spring/sale']);
  assert.deepEqual(await listed({ orderBy: { field: 'dateCreated', dir: 'ASC' } }), ['spring/sale', 'away', 'docs']);
  assert.deepEqual(await listed({ searchTerm: 'DOCS' }), ['docs']);
  assert.deepEqual(await listed({ domain: 'DEFAULT' }), ['docs', 'spring/sale']);
  assert.deepEqual(await listed({ domain: 'go.example' }), ['away']);
  assert.deepEqual(await listed({ tags: ['a/b', 'spring'] }), ['away', 'spring/sale']);
  assert.deepEqual(await listed({ tags: ['spring', 'a/b'], tagsMode: 'all' }), ['spring/sale']);
  assert.deepEqual(await listed({ excludeTags: ['a/b', 'spring'] }), ['docs']);
  assert.deepEqual(await listed({ excludeTags: ['a/b', 'spring'], excludeTagsMode: 'all' }), ['docs', 'away']);
  await invalid(api.listShortUrls({ orderBy: { field: 'visits', dir: 'DESC' } }), 'orderBy');
  await invalid(api.listShortUrls({ apiKeyName: 'mine' }), 'apiKeyName');
}

async function editing() {
  const cleared = { title: null, validSince: null, maxVisits: null };
  const edited = await api.updateShortUrl(sale, { longUrl: 'https://example.com/new', ...cleared });
  assert.equal(edited.longUrl, 'https://example.com/new');
  assert.equal(edited.title, null);
  assert.deepEqual(edited.tags, ['spring', 'a/b']);
  assert.deepEqual(edited.meta, { validSince: null, validUntil: '2999-01-01T00:00:00+00:00', maxVisits: null });

  await api.updateShortUrl(away, { validUntil: '2001-01-01T00:00:00Z' });
  await api.updateShortUrl(docs, { maxVisits: 1, forwardQuery: false });
  // A link with so few visits asks first.
  assert.equal(await visit('docs?a=1'), 200);
  assert.equal(await visit('docs?a=1', { 'Content-Type': 'application/x-www-form-urlencoded' }, 'POST'), 'https://example.com/docs');
  assert.equal(await visit('docs'), 410);
  assert.deepEqual(await listed({ excludePastValidUntil: true }), ['docs', 'spring/sale']);
  assert.deepEqual(await listed({ excludeMaxVisitsReached: true }), ['away', 'spring/sale']);
}

async function rules() {
  const phones = {
    longUrl: 'https://example.com/app',
    conditions: [
      condition('device', 'android'), condition('device', 'mobile'), condition('browser', 'chrome'),
      condition('language', 'de'), condition('geolocation-country-code', 'DE'),
      condition('query-param', 'poster', 'from'), condition('valueless-query-param', null, 'go'),
      condition('after-date', '2020-01-01T00:00:00+00:00'), condition('before-date', '2999-01-01T00:00:00+00:00'),
    ],
  };
  const saved = { defaultLongUrl: 'https://example.com/new', redirectRules: [{ ...phones, priority: 1 }] };
  assert.deepEqual(await api.setShortUrlRedirectRules(sale, { redirectRules: [phones] }), saved);
  assert.equal((await api.getShortUrl(sale)).hasRedirectRules, true);

  const german = {
    'User-Agent': android, 'Accept-Language': 'de', 'X-Country': 'DE', Referer: 'https://news.example/a',
  };
  assert.equal(await visit('spring/sale?from=poster&go', german), 'https://example.com/app?from=poster&go');
  assert.equal(await visit('spring/sale', { 'User-Agent': 'Googlebot/2.1' }), 'https://example.com/new');

  for (const lacking of [
    condition('ip-address', '192.0.2.1'), condition('geolocation-city-name', 'Bonn'),
    condition('any-value-query-param', null, 'x'), condition('device', 'ios'), condition('before-date', 'soon'),
  ]) {
    const redirectRules = [{ ...phones, conditions: [...phones.conditions, lacking] }];
    await invalid(api.setShortUrlRedirectRules(sale, { redirectRules }), 'redirectRules');
  }
  assert.deepEqual(await api.getShortUrlRedirectRules(sale), saved);
}

async function visits() {
  const none = { total: 0, nonBots: 0, bots: 0 };
  await eventually(async () => {
    assert.deepEqual(await api.getVisitsOverview(), {
      nonOrphanVisits: { total: 3, nonBots: 2, bots: 1 }, orphanVisits: none,
    });
    assert.equal((await api.getNonOrphanVisits()).data.length, 3);
  });
  assert.deepEqual((await api.getShortUrl(sale)).visitsSummary, { total: 2, nonBots: 1, bots: 1 });

  const { data: [{ date, ...person }, ...others] } = await api.getShortUrlVisits(sale, { excludeBots: true });
  assert.deepEqual(others, []);
  assert.deepEqual(person, {
    referer: 'news.example', potentialBot: false, visitedUrl: `${site}/spring/sale`, userAgent: '', redirectUrl: null,
    visitLocation: {
      countryCode: 'DE', countryName: 'Germany', isEmpty: false,
      regionName: "", cityName: "", latitude: 0, longitude: 0, timezone: "",
    },
  });
  const { data: [direct] } = await api.getShortUrlVisits(docs);
  assert.deepEqual([direct.referer, direct.visitLocation], ['', null]);

  const count = async (call) => (await call).pagination.totalItems;
  const moved = (seconds) => new Date(Date.parse(date) + 1000 * seconds).toISOString();
  assert.equal(await count(api.getShortUrlVisits(sale, { excludeBots: false })), 2);
  assert.equal(await count(api.getShortUrlVisits(sale, { excludeBots: true, startDate: date, endDate: date })), 1);
  assert.equal(await count(api.getShortUrlVisits(sale, { excludeBots: true, startDate: moved(1) })), 0);
  assert.equal(await count(api.getShortUrlVisits(sale, { excludeBots: true, endDate: moved(-1) })), 0);
  assert.equal(await count(api.getTagVisits('a/b')), 2);
  assert.equal(await count(api.getTagVisits('spring', { domain: 'go.example' })), 0);
  assert.equal(await count(api.getDomainVisits('DEFAULT')), 3);
  assert.equal(await count(api.getDomainVisits('go.example')), 0);
  assert.equal(await count(api.getNonOrphanVisits({ domain: 'go.example' })), 0);
  const all = (await api.getNonOrphanVisits()).data;
  assert.deepEqual((await api.getNonOrphanVisits({ page: 2, itemsPerPage: 2 })).data, all.slice(2));

  await refused(api.getTagVisits('unused'), 404, 'tag-not-found', { tag: 'unused' });
  await refused(api.getDomainVisits('other.example'), 404, 'domain-not-found');
  await refused(api.getOrphanVisits({ type: 'base_url' }), 501, 'not-supported');
  await refused(api.deleteOrphanVisits(), 501, 'not-supported');
  await refused(api.deleteShortUrlVisits(sale), 501, 'not-supported');
}

async function tags() {
  const visitsSummary = { total: 2, nonBots: 1, bots: 1 };
  await eventually(async () => assert.deepEqual((await api.tagsStats()).data, [
    { tag: 'a/b', shortUrlsCount: 1, visitsSummary },
    { tag: 'spring', shortUrlsCount: 2, visitsSummary },
  ]));
  await refused(api.editTag({ oldName: 'spring', newName: 'a/b' }), 409, 'tag-conflict');
  await refused(api.editTag({ oldName: 'unused', newName: 'new' }), 404, 'tag-not-found');
  await api.editTag({ oldName: 'spring', newName: '春' });
  assert.deepEqual((await api.getShortUrl(sale)).tags, ['春', 'a/b']);
  assert.deepEqual((await api.listTags()).data, ['a/b', '春']);
  await api.deleteTags(['春', 'unused']);
  assert.deepEqual((await api.getShortUrl(away)).tags, []);
  assert.deepEqual((await api.listTags()).data, ['a/b']);
}

async function domains() {
  const none = { baseUrlRedirect: null, regular404Redirect: null, invalidShortUrlRedirect: null };
  const domain = 'go.example';
  const both = {
    ...none, baseUrlRedirect: 'https://example.com/', invalidShortUrlRedirect: 'https://example.com/lost',
  };
  assert.deepEqual(await api.editDomainRedirects({ domain, ...both }), both);
  const redirects = { ...both, baseUrlRedirect: null };
  assert.deepEqual(await api.editDomainRedirects({ domain, baseUrlRedirect: null }), redirects);
  assert.deepEqual(await api.listDomains(), {
    data: [{ domain: '127.0.0.1', isDefault: true, redirects: none }, { domain, isDefault: false, redirects }],
    defaultRedirects: none,
  });
  await invalid(api.editDomainRedirects({ domain, regular404Redirect: 'https://example.com/' }), 'regular404Redirect');
  await invalid(api.editDomainRedirects({ ...both, domain: '127.0.0.1' }), 'domain');
  await refused(api.editDomainRedirects({ ...both, domain: 'other.example' }), 404, 'domain-not-found');
}

for (const part of [service, making, listing, editing, rules, visits, tags, domains]) {
  await part();
}
const calls = Object.getOwnPropertyNames(ShlinkApiClient.prototype).filter((name) => name !== 'constructor');
assert.deepEqual([...called].sort(), calls.sort());
