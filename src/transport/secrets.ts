export { secretsOf } from "../secrets/provider-secrets.ts";
