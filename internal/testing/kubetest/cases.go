package kubetest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway/slipway/internal/kube/kinds"
)

// Case is one section of a file of cases. Each of its lines is one of:
//
//	@key text                                   a setting
//	Kind name, more metadata | fields           an object; a custom kind is written group/version/Kind
//	Deployment name | spec | pod | container    a workload, whose pods are labelled app=name; a Pod has no spec part
//	#> error[code] message                      a finding that it must give, with no others
type Case struct {
	Settings map[string]string
	// Documents are its objects as YAML, each on one line.
	Documents []string
}

const wantMark = "#> "

// RunCases compares what judge returns for each case of a txtar file with the case's findings. With update, it rewrites them.
func RunCases(t *testing.T, file string, update bool, judge func(*testing.T, Case) string) {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for i, section := range archive.Files {
		t.Run(section.Name, func(t *testing.T) {
			c, text := readCase(string(section.Data))
			for line := range strings.Lines(judge(t, c)) {
				text += wantMark + strings.TrimSuffix(line, "\n") + "\n"
			}
			if update {
				archive.Files[i].Data = []byte(text)
			} else if text != string(section.Data) {
				t.Errorf("got:\n%s\nwant:\n%s", text, section.Data)
			}
		})
	}
	if !update {
		return
	}
	if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

// readCase also returns the text without its findings.
func readCase(text string) (Case, string) {
	c := Case{Settings: map[string]string{}}
	var input strings.Builder
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, wantMark) {
			continue
		}
		input.WriteString(line)
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if key, isSetting := strings.CutPrefix(first, "@"); isSetting {
			c.Settings[key] = rest
		} else {
			c.Documents = append(c.Documents, document(first, rest))
		}
	}
	return c, input.String()
}

func document(kind, text string) string {
	apiVersion := ""
	if slash := strings.LastIndexByte(kind, '/'); slash >= 0 {
		apiVersion = kind[:slash]
		kind = kind[slash+1:]
	} else {
		apiVersion = kinds.Preferred(kind).APIVersion
	}
	parts := append(strings.Split(text, " |"), "", "", "")
	metadata := parts[0]
	name, _, _ := strings.Cut(metadata, ",")
	podSpec := func(pod, container string) string {
		if !strings.Contains(container, "image:") {
			container = "image: app, " + container
		}
		return fmt.Sprintf("spec: {containers: [{name: app, %s}], %s}", container, pod)
	}
	template := func(pod string) string {
		return fmt.Sprintf("template: {metadata: {labels: {app: %s}}, %s}", name, podSpec(pod, parts[3]))
	}
	fields := parts[1]
	switch kind {
	case "Pod":
		fields = podSpec(parts[1], parts[2])
	case "Job":
		fields = fmt.Sprintf("spec: {%s, %s}", template("restartPolicy: Never, "+parts[2]), parts[1])
	case "Deployment", "StatefulSet", "DaemonSet":
		fields = fmt.Sprintf("spec: {selector: {matchLabels: {app: %s}}, %s, %s}", name, template(parts[2]), parts[1])
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, metadata, fields)
}
