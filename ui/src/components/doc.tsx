import { lazy, type ReactNode, Suspense } from "react";
import { Loading } from "./status";

const Markdown = lazy(() => import("./markdown"));

export function Doc({ text }: { text: string }): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <Markdown text={text} />
    </Suspense>
  );
}
