package code

// Faults of shape, in any kind of document.
const (
	UnknownField Code = "schema/unknown-field"
	ReadOnly     Code = "schema/read-only"
	Required     Code = "schema/required"
	Type         Code = "schema/type"
	Enum         Code = "schema/enum"
	Range        Code = "schema/range"
	Invalid      Code = "schema/invalid"
	UnknownKind  Code = "schema/unknown-kind"
	Duplicate    Code = "schema/duplicate"
	UnknownName  Code = "schema/unknown-name"
	Cycle        Code = "schema/cycle"
)

func schemaRules() []Rule {
	return []Rule{
		{UnknownField, "The kind has no such field",
			"A misspelt or misplaced field is refused, or dropped with the setting that it was meant to make.",
			"Correct its name or its indentation.", true},
		{ReadOnly, "The field is set by the service",
			"The provider refuses a body that holds a read-only property.",
			"Remove it.", true},
		{Required, "A required field is missing",
			"The document means nothing without it.",
			"Add the field.", true},
		{Type, "The value has the wrong type",
			"Kubernetes objects are read as kubectl reads them: yes is a boolean, 8080 is a number and '3' is a string.",
			"Add or remove quotes, or give the list or map that the field takes.", true},
		{Enum, "The value is not one of those that the field takes",
			"Letter case counts. Where a service may add values, an unknown one is only a warning, unless it looks like a typo.",
			"Use one of the values listed.", true},
		{Range, "The value is out of bounds",
			"The field has a minimum and a maximum value or length.",
			"Keep within the bounds given.", true},
		{Invalid, "The value does not have the form that the field needs",
			"Names, versions, addresses and paths end up in files and requests that refuse any other form.",
			"Write it as the message describes.", true},
		{UnknownKind, "The apiVersion or kind is missing or unknown",
			"Without both, nothing can tell what the document is.",
			"Correct the spelling, or add the one that is missing.", true},
		{Duplicate, "Two things have one name",
			"One would silently replace the other.",
			"Rename or remove one.", true},
		{UnknownName, "A name refers to nothing in the input",
			"The chart, cluster profile or release that it names was not found.",
			"Correct the name, or add the file that declares it to the paths given.", true},
		{Cycle, "Things depend on each other in a circle",
			"No order of releases, charts or checksums satisfies all of them.",
			"Remove one of the dependencies.", true},
	}
}
