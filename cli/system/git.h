/* Asks git what it ignores. */
#ifndef MULLION_CLI_SYSTEM_GIT_H
#define MULLION_CLI_SYSTEM_GIT_H

#include "cli/text/table.h"

/* Adds the files and folders below `folder` that git ignores, each joined to `folder` by
 * path_join. Adds none if that is in no work tree, or there is no git. */
void git_add_ignored(Table *ignored, const char *folder);

#endif
