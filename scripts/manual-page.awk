# Prepares pages of docs/ for a terminal: each row of a table becomes a definition, and a link becomes its text.

function cells(line, into,    count, i) {
	gsub(/\\\|/, "\001", line)
	count = split(line, into, / *\| */)
	for (i = 2; i < count; i++)
		gsub(/\001/, "|", into[i])
	return count - 1
}

function unlink(line,    text) {
	while (match(line, /\[[^][]+\]\([^() ]*(\.md|\/|#)[^() ]*\)/)) {
		text = substr(line, RSTART + 1, RLENGTH)
		line = substr(line, 1, RSTART - 1) substr(text, 1, index(text, "](") - 1) substr(line, RSTART + RLENGTH)
	}
	return line
}

/^```/ { fenced = !fenced }
fenced || /^    / { print; next }
{ $0 = unlink($0) }
!/^\|/ { columns = 0; print; next }
!columns { columns = cells($0, head); next }
/^[-|: ]*$/ { next }
{
	cells($0, row)
	printf "%s\n: ", row[2]
	separator = ""
	for (i = 3; i <= columns; i++) {
		if (row[i] == "")
			continue
		printf "%s%s%s", separator, (columns == 3 || head[i] == "Meaning" ? "" : "*" head[i] ":* "), row[i]
		separator = "  \n  "
	}
	print "\n"
}
