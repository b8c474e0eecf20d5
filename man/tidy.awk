# Rids scdoc's output of what mandoc finds fault with: empty paragraphs, long lines and a lower-case title.

function print_folded(text,    cut) {
    while (length(text) > 78 && match(substr(text, 1, 78), /^.*[^\\ ] /)) {
        cut = RLENGTH
        print substr(text, 1, cut - 1)
        text = substr(text, cut + 1)
        sub(/^ +/, "", text)
        sub(/^[.']/, "\\\\\\&&", text)
    }
    print text
}

/^\.TH / { $2 = toupper($2); $0 = $0 " \"jhang " version "\"" }
/^\.P?P$/ { paragraph = !heading; next }
/^\.RE$/ { print; next }
/^\.S[HS] / { paragraph = 0 }
paragraph { print ".PP"; paragraph = 0 }
{ heading = /^\.S[HS] / }
/^\.(nf|TS)$/ { verbatim = 1 }
/^\.(fi|TE)$/ { verbatim = 0 }
verbatim || /^[.']/ { print; next }
{ print_folded($0) }
