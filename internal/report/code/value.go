package code

// Faults in a chart's values and tags.
const (
	Tag           Code = "value/tag"
	Expression    Code = "value/expression"
	Undeclared    Code = "value/undeclared"
	ValueType     Code = "value/type"
	Unset         Code = "value/unset"
	Ambiguous     Code = "value/ambiguous"
	ReservedName  Code = "value/reserved-name"
	ValueFile     Code = "value/file"
	HelmLimit     Code = "value/helm-limit"
	HelmSyntax    Code = "value/helm-syntax"
	Checksum      Code = "value/checksum"
	Binding       Code = "value/binding"
	KubeVersion   Code = "value/kube-version"
	FileBytes     Code = "value/file-bytes"
	LiteralSecret Code = "value/literal-secret"
	Unused        Code = "value/unused"
)

func valueRules() []Rule {
	return []Rule{
		{Tag, "A tag is unknown, misplaced or malformed",
			"Each tag has one form and works in certain places: !each makes list items or documents, and !var works only under aks.",
			"See the table of tags in docs/charts.md. Text that begins with ! needs quotes.", true},
		{Expression, "A path, condition or format cannot be parsed",
			"Nothing can be evaluated or printed from it.",
			"Fix it as the message says. In a format, write $${ for a literal ${.", true},
		{Undeclared, "The chart declares no such value",
			"Helm would render an empty field for a misspelt path, and ignore a misspelt override.",
			"Correct the name, or declare the value under the Chart's values.", true},
		{ValueType, "A value's type does not fit its declaration or its use",
			"A default gives a value its type, which must suit every field that it lands in and every release that sets it.",
			"Change the default, the override or the use, so that they agree.", true},
		{Unset, "A value that must be set is not",
			"A required value has no default, and a format or comparison cannot work on nothing.",
			"Set it in the release, mark it !external, guard the use with !if, or add the default filter.", true},
		{Ambiguous, "YAML would change an unquoted value",
			"YAML reads 1.10 as 1.1, 0755 as 493 or 755, and yes as a boolean or a word, depending on its version.",
			"Put it in quotes if it is text, or write the number or boolean in its plain form.", true},
		{ReservedName, "The name has a meaning of its own in expressions",
			"A value, let entry or loop variable of that name could never be read.",
			"Rename it.", true},
		{ValueFile, "A file that the input names cannot be used",
			"!file reads UTF-8 or UTF-16 text from within the chart's folder; valuesFiles, manifests and types read from the path given.",
			"Correct the path, or move the file there.", true},
		{HelmLimit, "Helm would corrupt or refuse this",
			"Helm rounds integers beyond 2^53, deletes the text <no value>, drops an object with an unknown hook, refuses files over 5 MiB, and stores a release in a Secret of at most 1 MiB.",
			"Follow the hint: pass a large number as a string, for example, or split a large chart.", true},
		{HelmSyntax, "Text in a chart looks like a template",
			"Untagged text is always data, so {{ .Values.x }} or ${x} reaches the cluster as written.",
			"Write !value x or !format \"${x}\". If the text is meant, silence this code.", false},
		{Checksum, "A checksum names no single object of the chart",
			"The hash is of one object, found by its kind and its name as written.",
			"Name an object outside any loop, as Kind/name.", true},
		{Binding, "An expression in a Go program cannot be put where it was asked to go",
			"A pointer into a copy names no field of the object, bindings are lost if the result of chart.Of is dropped, fmt cannot print an expression, and formats, conditions and loops read only named values.",
			"Take the pointer from the value that chart.Of was given, add the very expression that was bound, make text with chart.Format, and name a computed expression with chart.Let.", true},
		{KubeVersion, "A chart's kubeVersion excludes the cluster's version",
			"Helm refuses to install the chart. Only the range of the chart that is released counts, not those of its subcharts.",
			"Change the cluster's version, or widen the range. End it in -0, as in >=1.30.0-0, to include versions such as v1.30.2-eks-3025e55.", false},
		{FileBytes, "A !file has CRLF line endings or NUL bytes",
			"They reach the cluster as they are, and a shell script with CRLF does not run. Git adds CRLF on a checkout with core.autocrlf.",
			"Save the file as UTF-8 with LF, and give it eol=lf in .gitattributes. If the bytes are meant, silence this code.", false},
		{LiteralSecret, "A password, token or key is written out in a release's values",
			"It lands in a Secret, but anyone who can read the fleet or the build's output can read it too.",
			"Write !external in its place, and supply it at install time. If it is no real secret, silence this code.", false},
		{Unused, "A native Helm chart does not read a value",
			"Helm silently ignores a misspelt or misplaced key, and installs the default. The key is in neither the chart's defaults, its schema nor its templates, and not in a map that a template inserts whole.",
			"Correct the name, move it to the right level or under its subchart's name, or remove it. If another tool reads it, silence this code.", false},
	}
}
