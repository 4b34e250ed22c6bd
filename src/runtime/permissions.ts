export { check, matches } from "../hooks/permissions/check.ts";
