const { configs } = require("@eslint/js");

const globals = { console: false, process: false, TextDecoder: false, TextEncoder: false };

module.exports = [configs.recommended, { languageOptions: { globals } }];
