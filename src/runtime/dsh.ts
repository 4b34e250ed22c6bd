export { apply, name } from "../hooks/carriers/dsh.ts";
