# Turns the *.py.in files of this folder into the table RECIPES, sorted by name.
#
# A line `@@ NAME NAME...` starts a recipe: one `def`, lambda, class or constant, under those full
# names. The evaluator runs it as it does a user's code, so it takes keywords and symbolic sizes, but
# its steps and errors belong to the call that led to it. It sees `torch`, `nn`, `F`, `np`, `math`,
# the built-ins, each package that has a recipe, and `mullion` for helpers.
#
# A method of a built-in type starts with the type, as `list.pop` and `Tensor.size` do, and an
# attribute also ends with `.get`. `*.NAME` is a helper that many projects define in the same way,
# from any module that is not found. Lines that start with `#` are left out.
function end_recipe() {
    if (count) print "    NULL};"
}

/^@@ / {
    if (!continued) {
        end_recipe()
        printf "static const char *const LINES_%d[] = {\n", count++
    }
    for (i = 2; i <= NF; i++) {
        if ($i in number) {
            print FILENAME ": there are two recipes for " $i | "cat >&2"
            exit 1
        }
        number[$i] = count - 1
    }
    continued = 1
    next
}

/^ *(#|$)/ {
    next
}

{
    continued = 0
    gsub(/["\\?]/, "\\\\&")
    printf "    \"%s\\n\",\n", $0
}

END {
    end_recipe()
    print "static const Recipe RECIPES[] = {"
    fflush()
    sort = "LC_ALL=C sort"
    for (name in number) printf "    {\"%s\", %d, LINES_%d},\n", name, number[name], number[name] | sort
    close(sort)
    print "};"
}
