import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { mayActAs } from "../../../src/model/roles";
import { call, hasCode } from "./client";
import { queryClient, SESSION_KEY } from "./queries";
import type { Me, Role } from "./types";

/** Its data is null while nobody is signed in. */
export function useSession(): UseQueryResult<Me | null> {
  return useQuery({
    queryKey: SESSION_KEY,
    queryFn: () =>
      call("get", "/me", {}).catch((error: unknown) => {
        if (hasCode(error, "unauthenticated")) return null;
        throw error;
      }),
    meta: { every: "never" },
    retry: false,
  });
}

export function useCan(role: Role): boolean {
  const { data: me } = useSession();
  return me ? mayActAs(me.role, role) : false;
}

/** What was read under another token is dropped. */
function become(me: Me | null): void {
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
  queryClient.setQueryData(SESSION_KEY, me);
}

export async function signIn(token: string): Promise<void> {
  become(await call("post", "/session", {}, { headers: { authorization: `Bearer ${token}` } }));
}

export async function signOut(): Promise<void> {
  await call("delete", "/session", {});
  become(null);
}
