// An agent's Markdown as elements. Its HTML stays text, and no picture is ever fetched.
import MarkdownIt from "markdown-it";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { exact } from "../words";

const parser = new MarkdownIt({ html: false, linkify: false });
type Token = ReturnType<typeof parser.parse>[number];

export function Markdown({ text }: { text: string }) {
  const drawn = useMemo(() => build(parser.parse(text, {}).values()), [text]);
  return <div class="markdown">{drawn}</div>;
}

/** Up to the token that closes the current element. */
function build(tokens: Iterator<Token>): ComponentChildren[] {
  const children: ComponentChildren[] = [];
  for (let { value: token } = tokens.next(); token && token.nesting >= 0; ) {
    children.push(token.nesting ? parent(token, build(tokens)) : leaf(token));
    token = tokens.next().value;
  }
  return children;
}

function parent(token: Token, children: ComponentChildren[]): ComponentChildren {
  if (token.hidden) return children;
  if (token.tag === "a") return link(String(token.attrGet("href")), children);
  if (token.tag === "ol") return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
  return token.type === "heading_open" ? (
    <p class="heading">{children}</p>
  ) : (
    h(token.tag, {}, children)
  );
}

function leaf(token: Token): ComponentChildren {
  switch (token.type) {
    case "inline":
      return build((token.children ?? []).values());
    case "fence":
    case "code_block":
      return <pre>{exact(token.content)}</pre>;
    case "code_inline":
      return <code>{exact(token.content)}</code>;
    case "image":
      return link(String(token.attrGet("src")), exact(`Picture: ${token.content}`));
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return exact(token.content);
  }
}

/** The words may claim anything, so the host is shown beside them. */
function link(address: string, children: ComponentChildren): ComponentChildren {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) return children;
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {children} <span class="muted">({url.host})</span>
    </a>
  );
}
