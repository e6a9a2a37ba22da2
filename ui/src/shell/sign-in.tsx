import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { signIn } from "../api/session";
import { Button } from "../components/button";
import { Field } from "../components/field";
import { Notice } from "../components/status";
import { sentence } from "../lib/format";
import { Brand } from "./brand";

/** The whole link may be pasted. */
async function signInWith(text: string): Promise<void> {
  const token = /[?&]token=([^&\s]+)/.exec(text)?.[1];
  const given = token ? decodeURIComponent(token) : text.trim();
  if (!/^[!-~]+$/.test(given)) throw new Error("a token is one word, of plain letters, digits and signs");
  await signIn(given);
}

export function SignIn({ isLinkStale }: { isLinkStale: boolean }): ReactNode {
  const [token, setToken] = useState("");
  const { mutate, error, isPending } = useMutation({ mutationFn: signInWith });
  return (
    <main className="sign-in">
      <Brand />
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          mutate(token);
        }}
      >
        <h1>Sign in</h1>
        {isLinkStale && (
          <Notice tone="warn">
            That link no longer works. Its token is mistyped or revoked, or the server has started again
            since.
          </Notice>
        )}
        <p className="muted">
          Open the link that <code>dagfleet serve</code> printed, or paste a token.
        </p>
        <Field label="Token" error={error ? sentence(error.message) : undefined}>
          {(control) => (
            <input
              {...control}
              type="password"
              autoComplete="current-password"
              required
              value={token}
              onChange={(event) => setToken(event.target.value)}
            />
          )}
        </Field>
        <Button type="submit" variant="primary" busy={isPending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
