import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    files: ["report.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-undef": "off", // tsc does this, and knows the browser's names.
      eqeqeq: "error",
      "prefer-const": "error",
      "max-lines-per-function": ["error", 70],
      "no-restricted-properties": ["error", { property: "innerHTML" }],
    },
  },
];
