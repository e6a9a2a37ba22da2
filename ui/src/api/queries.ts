import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { call, hasCode, type Input, type Output, type PathOf } from "./client";

declare module "@tanstack/react-query" {
  interface Register {
    queryMeta: { every?: Refresh };
  }
}

/** The fewest milliseconds between two readings that events cause. */
export type Refresh = number | "never";

export const SESSION_KEY = ["/me"];

function noticeSignOut(error: Error): void {
  if (hasCode(error, "unauthenticated")) queryClient.setQueryData(SESSION_KEY, null);
}

/** A key is `[path, input]`, by which `live.ts` knows the events that outdate it. */
export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    queries: {
      // Events say when to read again, and the browser's idea of being offline says nothing of localhost.
      staleTime: Number.POSITIVE_INFINITY,
      networkMode: "always",
      retry: (failures, error) => failures < 2 && hasCode(error, "unreachable", "unavailable"),
    },
    mutations: { networkMode: "always" },
  },
});

export interface ReadOptions {
  enabled?: boolean;
  exact?: boolean;
  every?: Refresh;
  /** Milliseconds between readings, for what changes with no event. */
  poll?: number;
  /** Shows the last answer while that for a new input loads, as when a filter is typed. */
  keepPrevious?: boolean;
}

/** Reads a route, and keeps the answer up to date. */
export function useApi<P extends PathOf<"get">>(
  path: P,
  input: Input<"get", P>,
  { enabled, exact, every, poll, keepPrevious }: ReadOptions = {},
): UseQueryResult<Output<"get", P>> {
  return useQuery<Output<"get", P>>({
    queryKey: [path, input, { exact }],
    queryFn: ({ signal }) => call("get", path, input, { signal, exact }),
    enabled,
    meta: { every },
    refetchInterval: poll,
    ...(keepPrevious && { placeholderData: keepPreviousData }),
  });
}

/** Posts to a route, and then reads again whatever is on show. */
export function useApiChange<P extends PathOf<"post">>(
  path: P,
): UseMutationResult<Output<"post", P>, Error, Input<"post", P>> {
  return useMutation({
    mutationFn: (input: Input<"post", P>) => call("post", path, input),
    onSuccess: () => void queryClient.invalidateQueries({ predicate: ({ meta }) => meta?.every !== "never" }),
  });
}
