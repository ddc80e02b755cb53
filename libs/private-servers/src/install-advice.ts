import { join } from 'node:path';
import { isRoot } from './account.ts';
import { DOWNLOAD_CACHE_DIR, hasApt, type SystemPackage } from './install.ts';
import { quoteShellWord } from './quote-shell-word.ts';

/** The name of a conda environment in DOWNLOAD_CACHE_DIR, before its major version. */
export const CONDA_DIR_PREFIX = 'conda-postgresql-';

const SUDO_PREFIX = isRoot ? '' : 'sudo ';

function getInstallCommand({ apt, brew, dnf }: SystemPackage): string {
  if (process.platform === 'darwin') return `brew install ${brew}`;
  return SUDO_PREFIX + (hasApt() ? `apt-get install ${apt}` : `dnf install ${dnf}`);
}

/** A distribution has few major versions of Postgres, so for a specific one this names sources that have all. */
export function getInstallAdvice(serverPackage: SystemPackage): string {
  const { postgresMajor: major } = serverPackage;
  if (!major) return `Install it with:\n  ${getInstallCommand(serverPackage)}`;
  const condaDir = quoteShellWord(join(DOWNLOAD_CACHE_DIR, CONDA_DIR_PREFIX + major));
  const repositoryLines = hasApt()
    ? [
        "Or add the PostgreSQL project's apt repository, from which calbus then downloads it:",
        `  ${SUDO_PREFIX}apt-get install postgresql-common && ${SUDO_PREFIX}/usr/share/postgresql-common/pgdg/apt.postgresql.org.sh`,
      ]
    : [
        `Or install version ${major} from https://www.postgresql.org/download/, and put its bin directory on PATH.`,
      ];
  return [
    'Install it from conda-forge, with micromamba (https://mamba.readthedocs.io) or conda:',
    `  micromamba create --yes --prefix ${condaDir} --channel conda-forge postgresql=${major}`,
    ...repositoryLines,
    'Then repeat this command. `calbus upgrade-postgres` moves existing data to the newest installed version.',
  ].join('\n');
}
