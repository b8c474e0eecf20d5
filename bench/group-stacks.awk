# The least that a reader of jstack's dumps does: it groups equal stacks, and finds the cycles among monitors.
BEGIN { RS = ""; FS = "\n" }

function address(line) { return substr(line, index(line, "<"), 20) }

/^"/ {
    split($1, header, "\"")
    name = header[2]
    stack = ""
    for (i = 2; i <= NF; i++) {
        if (index($i, "\t- ") != 1)
            stack = stack $i "\n"
        else if (index($i, "- locked "))
            owner[address($i)] = name
        else if (index($i, "- waiting to lock "))
            wanted[name] = address($i)
    }
    count[stack]++
}

END {
    for (start in wanted) {
        for (name = start; name in wanted && !(name in reached_from); name = owner[wanted[name]])
            reached_from[name] = start
        if (name in reached_from && reached_from[name] == start)
            print "DEADLOCK through " name
    }
    for (stack in count)
        print count[stack] " threads have this stack:\n" stack
}
