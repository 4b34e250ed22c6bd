export { default } from "../hooks/carriers/pi.ts";
