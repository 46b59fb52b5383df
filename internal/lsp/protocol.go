package lsp

// This file has the part of the Language Server Protocol 3.17 that the server uses.

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string `json:"uri"`
	Range span   `json:"range"`
}

type textEdit struct {
	Range   span   `json:"range"`
	NewText string `json:"newText"`
}

type folder struct {
	URI string `json:"uri"`
}

type initializeParams struct {
	RootURI          string   `json:"rootUri"`
	WorkspaceFolders []folder `json:"workspaceFolders"`
	Capabilities     struct {
		General struct {
			PositionEncodings []encoding `json:"positionEncodings"`
		} `json:"general"`
		Workspace struct {
			DidChangeWatchedFiles struct {
				DynamicRegistration bool `json:"dynamicRegistration"`
			} `json:"didChangeWatchedFiles"`
		} `json:"workspace"`
	} `json:"capabilities"`
}

// documentParams has the fields of every message about one document.
type documentParams struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int    `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
	ContentChanges []contentChange `json:"contentChanges"`
	Position       position        `json:"position"`
	Range          span            `json:"range"`
}

type contentChange struct {
	// Range is nil where Text is all of the document.
	Range *span  `json:"range"`
	Text  string `json:"text"`
}

type foldersParams struct {
	Event struct {
		Added   []folder `json:"added"`
		Removed []folder `json:"removed"`
	} `json:"event"`
}

type watchedFilesParams struct {
	Changes []folder `json:"changes"`
}

type severity int

const (
	severityError   severity = 1
	severityWarning severity = 2
)

type messageParams struct {
	Type    severity `json:"type"`
	Message string   `json:"message"`
}

type publishParams struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type diagnostic struct {
	Range           span          `json:"range"`
	Severity        severity      `json:"severity"`
	Code            string        `json:"code"`
	CodeDescription link          `json:"codeDescription"`
	Source          string        `json:"source"`
	Message         string        `json:"message"`
	Related         []relatedNote `json:"relatedInformation,omitempty"`
}

type link struct {
	Href string `json:"href"`
}

type relatedNote struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type codeAction struct {
	Title       string       `json:"title"`
	Kind        string       `json:"kind"`
	IsPreferred bool         `json:"isPreferred"`
	Diagnostics []diagnostic `json:"diagnostics"`
	Edit        struct {
		Changes map[string][]textEdit `json:"changes"`
	} `json:"edit"`
}

type itemKind int

const (
	itemProperty itemKind = 10
	itemValue    itemKind = 12
)

type completionItem struct {
	Label         string   `json:"label"`
	Kind          itemKind `json:"kind"`
	Detail        string   `json:"detail,omitempty"`
	Documentation string   `json:"documentation,omitempty"`
	TextEdit      textEdit `json:"textEdit"`
}

type hover struct {
	Contents struct {
		Kind  string `json:"kind"`
		Value string `json:"value"`
	} `json:"contents"`
	Range span `json:"range"`
}

// capabilities is the answer to initialize.
const capabilities = `{
	"serverInfo": {"name": "slipway"},
	"capabilities": {
		"positionEncoding": %q,
		"textDocumentSync": {"openClose": true, "change": 2, "save": true},
		"codeActionProvider": {"codeActionKinds": ["quickfix"]},
		"completionProvider": {"triggerCharacters": ["."]},
		"hoverProvider": true,
		"definitionProvider": true,
		"workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}
	}
}`

// watchAll asks the client to tell of every file that changes: a chart or a generator may read any.
const watchAll = `{"registrations": [{
	"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": {"watchers": [{"globPattern": "**/*"}]}
}]}`
