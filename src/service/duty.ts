/** Work that goes on for as long as this server leads. */
export interface Duty {
  stop(): Promise<void>;
}
