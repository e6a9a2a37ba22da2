import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import "./markdown.css";

/** A relative address would lead into this UI, and any other scheme might run something. */
function safeUrl(url: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) ? url : undefined;
}

function OutsideLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return children;
  return (
    <a className="link" href={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: OutsideLink,
  // Loading an image would tell its host who reads the doc.
  img: ({ src, alt }) => <OutsideLink href={src}>Image: {alt || src}</OutsideLink>,
  input: ({ checked }) => <input type="checkbox" aria-label="Done" checked={checked} disabled />,
  h1: "h2",
  h2: "h3",
  h3: "h4",
};

/** HTML in it is shown as the text that it is. The parser is large, so import this lazily. */
export default function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} urlTransform={safeUrl} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
