// The control for one value. Each gives undefined when it is emptied.

import { h } from "../../../pages/src/dom.ts";
import { asText, isNumber, type Json, parseIfJson } from "../../../pages/src/json.ts";
import { JsonEditor } from "../calls/json_editor.ts";
import { fits, type Shape } from "./shape.ts";

export type OnChange = (value: Json | undefined) => void;

export interface Control {
  input: HTMLElement;
  problem?: HTMLElement;
}

function defaultOf({ schema }: Shape): string {
  return asText(schema.default) && `default: ${asText(schema.default)}`;
}

function textControl(shape: Shape, value: Json | undefined, onChange: OnChange): Control {
  const input = h("textarea", { rows: 1, value: asText(value), placeholder: defaultOf(shape), spellcheck: false });
  input.oninput = () => onChange(input.value === "" ? undefined : input.value);
  return { input };
}

// Not of the type "number", which would round a long one.
function numberControl(shape: Shape, value: Json | undefined, onChange: OnChange): Control {
  const input = h("input", { value: asText(value), placeholder: defaultOf(shape), spellcheck: false });
  const problem = h("p", { className: "mistake", ariaLive: "polite" });
  input.oninput = () => {
    const number = parseIfJson(input.value);
    const isValid = input.value.trim() === "" || isNumber(number);
    problem.textContent = isValid ? "" : "This is not a number, such as 42 or -0.5.";
    input.setCustomValidity(problem.textContent);
    input.ariaInvalid = String(!isValid);
    if (isValid) onChange(number);
  };
  return { input, problem };
}

function choiceControl(shape: Shape, value: Json | undefined, onChange: OnChange): Control {
  const options = shape.choices.map((choice) => {
    const json = JSON.stringify(choice);
    return h("option", { selected: json === JSON.stringify(value) }, asText(choice) || json);
  });
  const input = h("select", {}, h("option", { value: "" }, `(${defaultOf(shape) || "not set"})`), options);
  input.onchange = () => onChange(shape.choices[input.selectedIndex - 1]);
  return { input };
}

function jsonControl(shape: Shape, value: Json | undefined, onChange: OnChange): Control {
  const editor = new JsonEditor(onChange);
  Object.assign(editor.input, { rows: 1, placeholder: defaultOf(shape) || 'JSON, such as "text", 1 or {}' });
  editor.show(value);
  return editor;
}

export function controlFor(shape: Shape, value: Json | undefined, onChange: OnChange): Control {
  const kind = fits(shape, value) ? shape.kind : "json";
  if (kind === "text") return textControl(shape, value, onChange);
  if (kind === "number") return numberControl(shape, value, onChange);
  return kind === "choice" ? choiceControl(shape, value, onChange) : jsonControl(shape, value, onChange);
}
