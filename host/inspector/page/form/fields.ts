// A form from a JSON Schema. It goes only as deep as its value does, so a schema may refer to itself.

import { type Child, fill, h, newId } from "../../../pages/src/dom.ts";
import { asList, asObject, asText, isObject, type Json, type JsonObject, memberOf } from "../../../pages/src/json.ts";
import { button } from "../../../pages/src/widgets.ts";
import { controlFor, type OnChange } from "./controls.ts";
import { blankValue, describeType, fits, type Shape, shapeOf } from "./shape.ts";

interface Field {
  name: string;
  shape: Shape;
  root: JsonObject; // For references.
  value: Json | undefined;
  onChange: OnChange;
  isRequired?: boolean;
  isItem?: boolean; // Of a list, which has the button that removes it.
}

function hintOf({ shape, isRequired }: Field): HTMLElement {
  return h("span", "hint muted", describeType(shape), isRequired && h("span", "required", "required"));
}

function descriptionOf({ shape, isItem }: Field): HTMLElement | undefined {
  const text = isItem ? "" : asText(shape.schema.description);
  return text ? h("p", { className: "about muted", id: newId() }, text) : undefined;
}

function plainField(field: Field): HTMLElement {
  const { input, problem } = controlFor(field.shape, field.value, field.onChange);
  const description = descriptionOf(field);
  input.id ||= newId();
  if (field.isRequired) input.ariaRequired = "true";
  if (description) input.setAttribute("aria-describedby", description.id);
  const label = h("label", { htmlFor: input.id }, h("code", {}, field.name));
  return h("div", "field", h("div", "heading", label, hintOf(field)), input, problem, description);
}

// Members that the schema does not know stay as they are.
function memberFields({ shape, root, value, onChange }: Field): Child {
  let object = asObject(value);
  const required = asList(shape.schema.required);
  return Object.entries(asObject(shape.schema.properties)).map(([name, schema]) =>
    fieldFor({
      name,
      shape: shapeOf(schema, root),
      root,
      value: memberOf(object, name),
      isRequired: required.includes(name),
      onChange: (member) => {
        object = { ...object, [name]: member };
        onChange(object);
      },
    }),
  );
}

// `replace` changes the whole list, and draws it again.
function itemFields({ name, shape, root, value, onChange }: Field, replace: OnChange): Child {
  const itemShape = shapeOf(shape.schema.items, root);
  let items = asList(value);
  const fields = items.map((item, index) => {
    const itemName = `${name} ${index + 1}`;
    const change = (changed: Json | undefined) => {
      items = items.with(index, changed === undefined ? blankValue(itemShape) : changed);
      onChange(items);
    };
    const remove = button("Remove", () => replace(items.toSpliced(index, 1)), "small");
    remove.ariaLabel = `Remove ${itemName}`;
    return h(
      "div",
      "item",
      fieldFor({ name: itemName, shape: itemShape, root, value: item, onChange: change, isItem: true }),
      remove,
    );
  });
  const add = button("Add an item", () => replace([...items, blankValue(itemShape)]), "small");
  add.ariaLabel = `Add an item to ${name}`;
  return [fields, add];
}

function groupField(field: Field): HTMLElement {
  const group = h("fieldset", "stack");
  const replace = (value: Json | undefined) => {
    field.onChange(value);
    draw(value);
    const inputs = [...group.querySelectorAll<HTMLElement>("input, textarea, select")];
    const next = inputs.at(field.shape.kind === "list" ? -1 : 0) ?? group.querySelector("button");
    next?.focus();
    // So that typing replaces the 0 with which a new number starts.
    if (next instanceof HTMLInputElement) next.select();
  };
  const draw = (value: Json | undefined) => {
    const isSet = value !== undefined;
    const toggle = button(isSet ? "Leave out" : "Fill in", () => replace(isSet ? undefined : {}), "small");
    toggle.ariaLabel = `${toggle.textContent} ${field.name}`;
    const isList = field.shape.kind === "list";
    fill(
      group,
      h("legend", "heading", h("code", {}, field.name), hintOf(field)),
      descriptionOf(field),
      isList ? itemFields({ ...field, value }, replace) : isSet && memberFields({ ...field, value }),
      !field.isItem && (isSet || !isList) && toggle,
    );
  };
  draw(field.value);
  return group;
}

function fieldFor(field: Field): HTMLElement {
  const isGroup = field.shape.kind === "object" || field.shape.kind === "list";
  return isGroup && fits(field.shape, field.value) ? groupField(field) : plainField(field);
}

export function schemaForm(schema: Json | undefined, value: Json | undefined, onChange: OnChange): Child {
  const root = asObject(schema);
  const shape = shapeOf(root, root);
  if (shape.kind !== "object") return h("p", "muted", "Its schema lists no arguments.");
  if (value !== undefined && !isObject(value)) return h("p", "muted", "The arguments must be a JSON object.");
  return memberFields({ name: "", shape, root, value, onChange });
}
