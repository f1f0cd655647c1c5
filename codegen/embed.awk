# Turns NAME.in, text that the program prints, into C strings. A line `@@ PART` starts the string
# PART, which runs up to the next such line, less its last empty lines. What precedes the first is a
# comment. C promises strings of only 4,095 bytes, so a longer text takes several parts.
/^@@ [A-Z][A-Z0-9_]*$/ {
    printf "%sstatic const char %s[] =", (started ? ";\n\n" : ""), $2
    started = 1
    empty = ""
    next
}

!started {
    next
}

$0 == "" {
    empty = empty "\\n"
    next
}

{
    gsub(/["\\?]/, "\\\\&")
    printf "\n    \"%s%s\\n\"", empty, $0
    empty = ""
}

END {
    print ";"
}
