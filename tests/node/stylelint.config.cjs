module.exports = { extends: require.resolve("stylelint-config-standard") };
