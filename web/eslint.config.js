import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

export default defineConfig({ ignores: ['dist'] }, js.configs.recommended, {
  files: ['src/**/*.ts'],
  extends: [ts.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    // Text from games and from other players must never be parsed as markup.
    'no-restricted-properties': [
      'error',
      { property: 'innerHTML' },
      { property: 'outerHTML' },
      { property: 'insertAdjacentHTML' },
    ],
  },
});
