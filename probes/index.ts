export const builtInProbes = [];
