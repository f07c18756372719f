import usual from '../../playwright.config.js';

export default { ...usual, testDir: '.', outputDir: '../../test-results', timeout: 900_000 };
