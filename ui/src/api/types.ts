export type { Role } from "../../../src/model/roles";
export type * from "../../../src/server/contract/index";
