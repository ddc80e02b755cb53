// Compares the error, warning and review codes in the source with the first column of the tables in the manual.
import { globSync, readFileSync } from 'node:fs';
import { ReviewCode } from '@calbus/protocol';
import { expect, test } from 'vitest';
import { parseAst } from 'vitest/node';

/** Excludes system error codes and SQLSTATEs. `*` is a template substitution, which cannot be documented. */
const CODE_FORMAT = /^[a-z*][a-z\d_*-]*$/;
/** An argument for one of these parameters defines the code `argument + suffix`. */
const SUFFIX_BY_PARAMETER = new Map([
  ['code', ''],
  ['resourceType', '_not_found'],
]);

function listNodes(node, nodes = []) {
  if (node?.type) nodes.push(node);
  if (node && typeof node === 'object') for (const child of Object.values(node)) listNodes(child, nodes);
  return nodes;
}

const getName = (node) => (node?.property ?? node?.id ?? node?.key ?? node)?.name;

/** Returns the parameters of a function, of a variable that holds one, or of a class's constructor. */
function getParameters(node) {
  if (node.type !== 'ClassDeclaration') return (node.init ?? node.value ?? node).params;
  return node.body.body.find(({ kind }) => kind === 'constructor')?.value.params;
}

/** Returns the codes in `code` and `resourceType` arguments, `code` properties, warning calls and `…Code` types. */
function findCodes(sources) {
  const nodes = listNodes(sources.map((source) => parseAst(source, { lang: 'ts' })));
  const declarationsByName = Map.groupBy(
    nodes.filter((node) => node.id || node.type === 'MethodDefinition'),
    getName,
  );

  function resolveStrings(node) {
    if (!node) return [];
    if (node.type === 'Identifier') {
      const declarations = /^[A-Z_]+$/.test(node.name) ? (declarationsByName.get(node.name) ?? []) : [];
      return declarations.flatMap(({ init }) => resolveStrings(init));
    }
    if (node.type === 'TemplateLiteral') return [node.quasis.map(({ value }) => value.raw).join('*')];
    if (typeof node.value === 'string') return [node.value];
    const operands = node.type === 'LogicalExpression' ? [node.left, node.right] : (node.types ?? []);
    return [...operands, node.consequent, node.alternate, node.expression, node.literal].flatMap(
      resolveStrings,
    );
  }

  function findArgumentCodes({ callee, arguments: args }) {
    if (callee.type === 'Super') return args.flatMap(resolveStrings);
    const name = getName(callee) ?? '';
    if (/warn(ing)?$/i.test(name) && getName(callee.object) !== 'log') return resolveStrings(args[0]);
    return (declarationsByName.get(name) ?? []).flatMap((declaration) =>
      (getParameters(declaration) ?? []).flatMap((parameter, index) => {
        const suffix = SUFFIX_BY_PARAMETER.get(parameter.name);
        return suffix === undefined ? [] : resolveStrings(args[index]).map((text) => text + suffix);
      }),
    );
  }

  const codes = nodes.flatMap((node) => {
    if (node.callee) return findArgumentCodes(node);
    if (node.type === 'TSTypeAliasDeclaration')
      return /(Error|Warning)Code$/.test(node.id.name) ? resolveStrings(node.typeAnnotation) : [];
    if (node.type === 'AssignmentExpression')
      return getName(node.left) === 'code' ? resolveStrings(node.right) : [];
    return (node.key ?? node.id)?.name === 'code' ? resolveStrings(node.value ?? node.init) : [];
  });
  // The `resourceType` arguments already provide the expansions of `*_not_found`.
  return new Set(codes.filter((code) => CODE_FORMAT.test(code) && code !== '*_not_found'));
}

test('findCodes detects each way to define a code', () => {
  const source = `
    class TestError { constructor(status: number, code: string) {} }
    class SubclassError extends TestError { constructor() { super(400, 'a'); } }
    const createMissingError = (resourceType: string) => {};
    type TestErrorCode = 'b' | 'c';
    const CONSTANT = 'd';
    new TestError(400, mode === 'ignored' ? CONSTANT : 'e');
    createMissingError('f');
    warn('g', 'ignored');
    report({ code: cause.code ?? 'h', message: 'ignored' });
    error.code = 'i';
    log.warn('ignored');`;
  expect([...findCodes([source])].sort()).toEqual(['a', 'b', 'c', 'd', 'e', 'f_not_found', 'g', 'h', 'i']);
});

test('the manual lists exactly the codes in the source', () => {
  const paths = globSync('{apps,libs,services}/*/src/**/*.ts', { exclude: ['libs/testkit/**'] });
  const sourceCodes = findCodes(paths.map((path) => readFileSync(path, 'utf8'))).union(
    new Set(ReviewCode.options),
  );
  const firstCells = ['docs/errors.md', 'docs/review.md']
    .map((path) => readFileSync(path, 'utf8'))
    .join('\n')
    .match(/^\|[^|]*/gm);
  const documentedCodes = new Set(firstCells.join().match(/(?<=`)\w+(?=`)/g));

  expect({
    undocumentedCodes: [...sourceCodes.difference(documentedCodes)],
    obsoleteCodes: [...documentedCodes.difference(sourceCodes)],
  }).toEqual({ undocumentedCodes: [], obsoleteCodes: [] });
});
