import fc from "fast-check";
import { expect, it } from "vitest";
import { createRouter } from "../../src/protocol/routing.js";
import { parseTypeUri } from "../../src/protocol/type-uri.js";

it("reads back the slug and version of every form of type", () => {
  const word = fc.stringMatching(/^[a-z][a-z0-9]{0,5}(-[a-z0-9]{1,3})?$/);
  const parts = [
    fc.array(word, { minLength: 1, maxLength: 3 }),
    fc.nat(),
    fc.nat(),
    fc.constantFrom("", "#request", "#response"),
  ];
  const property = fc.property(...parts, (words, major, minor, fragment) => {
    const [slug, version] = [words.join("/"), `${major}.${minor}`];
    const forms = [
      `https://trusttasks.org/spec/${slug}/${version}`,
      `did:web:example.com/tasks/spec/${slug}/${version}`,
      `urn:example:tasks:spec:${words.join(":")}:${version}`,
    ];
    for (const bare of forms) {
      expect(parseTypeUri(bare + fragment)).toMatchObject({
        bare,
        slug,
        version,
        isResponse: fragment === "#response",
      });
    }
  });
  fc.assert(property, { seed: 1 });
});

it.each([
  "http://example.com/spec/a/1.0",
  "https://trusttasks.org/binding/spec/a/1.0",
  "https://example.com/spec/A/1.0",
  "https://example.com/spec/a/01.0",
  "https://example.com/spec/a/1",
  "https://example.com/spec/a/1.0#other",
  "https://example.com/a/1.0",
  "https://exa mple.com/spec/a/1.0",
  "urn:example:tasks:spec:a/b:1.0",
])("refuses %s", (type) => {
  expect(parseTypeUri(type)).toBeUndefined();
});

it("routes lower minors, and tells an unknown version from an unknown task", () => {
  const served = { type: "https://example.com/spec/a/1.2" };
  const route = createRouter([served]);
  expect(route("https://example.com/spec/a/1.0#request")).toBe(served);
  for (const [type, code] of [
    ["https://example.com/spec/a/1.3", "unsupportedVersion"],
    ["https://example.com/spec/a/2.0", "unsupportedVersion"],
    ["https://example.com/spec/a/1.2#response", "unsupportedType"],
    ["https://example.org/spec/a/1.2", "unsupportedType"],
  ]) {
    expect(() => route(type)).toThrow(expect.objectContaining({ code }));
  }
});
