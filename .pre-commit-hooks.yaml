# A change to a Python file or to mullion.yaml can break a spec that has not changed, so these
# hooks look at whole folders and not at the changed files.
- id: mullion
  name: mullion check
  description: Check tensor window layouts at every allowed size
  entry: cli/packaging/pre-commit.sh check
  args: [.]
  language: script
  files: \.(ya?ml|json|py)$
  pass_filenames: false

- id: mullion-scan
  name: mullion scan
  description: Find and check the window code in Python files, with no spec
  entry: cli/packaging/pre-commit.sh scan
  args: [.]
  language: script
  files: (\.py|mullion\.ya?ml)$
  pass_filenames: false

- id: mullion-gen
  name: mullion gen --check
  description: Fail if generated kernels are out of date
  entry: cli/packaging/pre-commit.sh gen --check
  args: [specs, -o, generated]
  language: script
  files: \.(ya?ml|json|py|c|h)$
  pass_filenames: false
