// Runs npm's oidc-provider on loopback, for signon_test.go. Its pages take any name and password.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [packages, issuer, callback, clientID, clientSecret] = process.argv.slice(2);
const entry = createRequire(packages + "/").resolve("oidc-provider");
const { Provider } = await import(pathToFileURL(entry));

const provider = new Provider(issuer, {
  clients: [{ client_id: clientID, client_secret: clientSecret, redirect_uris: [callback] }],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
  findAccount: (_, name) => ({
    accountId: name,
    claims: () => ({ sub: name, email: name + "@example.com", email_verified: name !== "unverified", groups: ["staff"] }),
  }),
});

// The pages would fetch a font from outside.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") context.body = context.body.replace(/@import url\([^)]*\);/g, "");
});

provider.listen(new URL(issuer).port, "127.0.0.1");
