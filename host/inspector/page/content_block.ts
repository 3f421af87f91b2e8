// A block of content, which has much the same form in MCP, WebCodex and ACP.

import { jsonBlock, textBlock } from "../../pages/src/code.ts";
import { type Child, h } from "../../pages/src/dom.ts";
import { asObject, asText, type Json } from "../../pages/src/json.ts";
import { disclosure } from "../../pages/src/widgets.ts";

// Not SVG, which is a document.
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

export function contentBlock(content: Json | undefined): Child {
  const block = asObject(content);
  const mimeType = asText(block.mimeType);
  if (block.type === "text") return textBlock(asText(block.text));
  if (block.type === "image" && IMAGE_TYPES.includes(mimeType)) {
    return h("img", {
      src: `data:${mimeType};base64,${asText(block.data)}`,
      alt: `An image from the plugin (${mimeType})`,
    });
  }
  const name = asText(block.uri ?? asObject(block.resource).uri ?? block.mimeType);
  return disclosure("", [asText(block.type) || "content", " ", h("code", "muted", name)], () => jsonBlock(content));
}
