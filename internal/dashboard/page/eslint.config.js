import js from "@eslint/js";
import globals from "globals";

const markup = "/innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML/";
const message = "Users' text must stay text: build elements with html``.";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, d3: "readonly" } },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        { selector: `Identifier[name=${markup}]`, message },
        { selector: `TemplateElement[value.raw=${markup}]`, message },
        { selector: "CallExpression[callee.property.name='html']", message },
      ],
    },
  },
];
