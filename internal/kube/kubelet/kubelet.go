// Package kubelet reports pods that the API server takes, and that no kubelet would then run as they are meant.
package kubelet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/field"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// pod is the pods of one workload.
type pod struct {
	*kube.Object
	spec       *tree.Node
	byDefaults bool
	log        *report.Log
}

func (p pod) String() string { return field.Title(p.Defaulted) }

// fail logs what keeps the pods from running. That is a warning for a workload that makes none, and for a value that an install may set.
func (p pod) fail(c code.Code, at tree.Pos, format string, args ...any) *report.Finding {
	spec := p.Defaulted.Get("spec")
	severity := diag.Error
	if replicas, known := spec.Get("replicas").Int(); known && replicas == 0 || spec.Get("suspend").True() || p.IsTest() || p.byDefaults && at.Via != nil {
		severity = diag.Warning
	}
	return p.log.Add(severity, c, at, format, args...)
}

// Check applies the rules, each of which needs only one object. byDefaults says that they come from a chart's default values.
func Check(objects []*kube.Object, byDefaults bool, log *report.Log) {
	log = log.Alike()
	for _, o := range objects {
		if o.Incomplete || o.Typed == nil {
			continue
		}
		checkClaimUnits(o, log)
		checkTemplateLabels(o, log)
		if _, template := o.Pod(); template != nil {
			pod{o, template.Get("spec"), byDefaults, log}.check()
		}
	}
}

func (p pod) check() {
	p.checkDerivedNames()
	p.checkUnits(p.spec)
	p.checkListeners()
	for _, key := range []string{"initContainers", "containers"} {
		for _, container := range p.spec.Get(key).Elements() {
			p.checkImage(container.Get("image"))
			p.checkPorts(container)
			p.checkUser(container)
			p.checkUnits(container)
			p.checkVariables(container)
			p.checkMounts(container)
			p.checkSubPathVariables(container)
		}
	}
}

// checkPorts checks the ports that probes and lifecycle hooks name. The kubelet looks only in their own container.
func (p pod) checkPorts(container *tree.Node) {
	check := func(what string, handler *tree.Node, blocks bool, effect string) {
		port := cmp.Or(handler.Get("httpGet", "port"), handler.Get("tcpSocket", "port"))
		if !port.Is(tree.String) || container.Get("ports").HasUnknown() {
			return
		}
		var names []string
		for _, declared := range container.Get("ports").Elements() {
			if name := declared.Get("name").Str(); name != "" {
				names = append(names, name)
			}
		}
		if slices.Contains(names, port.Text) {
			return
		}
		add := p.log.Warn
		if blocks {
			add = p.fail
		}
		add(code.ProbePort, port.Pos, "%s: the %s of container %s uses the port %s, which the container does not name, so %s", p, what, container.Get("name").Str(), port.Text, effect).
			Note(container.At("ports"), "it names %s", cmp.Or(display.Some(names, 10), "no port")).
			Hint("name a port of this container, or give the number").Hint("%s", suggest.Hint(port.Text, names))
	}
	check("readiness probe", container.Get("readinessProbe"), true, "the pod never becomes ready")
	check("startup probe", container.Get("startupProbe"), true, "the pod never becomes ready")
	// The kubelet discards a probe that it cannot run, and a container is live until one fails.
	check("liveness probe", container.Get("livenessProbe"), false, "the probe never runs")
	check("postStart hook", container.Get("lifecycle", "postStart"), true, "the container is killed as it starts")
	check("preStop hook", container.Get("lifecycle", "preStop"), false, "the hook never runs")
}

// checkListeners warns of two containers with one port. They share the pod's addresses, so only one can listen on it.
func (p pod) checkListeners() {
	containers := p.spec.Get("containers").Elements()
	if len(containers) < 2 {
		return
	}
	type holder struct{ container, port *tree.Node }
	holders := map[string]holder{}
	for _, container := range containers {
		for _, port := range container.Get("ports").Elements() {
			number := port.Get("containerPort")
			key := port.Get("protocol").Str() + " port " + number.Canonical()
			first, taken := holders[key]
			if taken && first.container != container && !port.HasUnknown() {
				p.log.Warn(code.Port, number.Pos, "%s: containers %s and %s both have the %s, and only one can listen on it", p, first.container.Get("name").Str(), container.Get("name").Str(), key).
					Note(first.port.Pos, "the other has it here").Hint("give one another port")
				return
			}
			holders[key] = holder{container, number}
		}
	}
}

func (p pod) checkUser(container *tree.Node) {
	own := container.Get("securityContext")
	shared := p.spec.Get("securityContext")
	if own.Is(tree.Unknown) || p.spec.Get("os", "name").Str() == "windows" {
		return
	}
	setting := func(key string) *tree.Node {
		if own.Get(key).IsSet() {
			return own.Get(key)
		}
		return shared.Get(key)
	}
	nonRoot := setting("runAsNonRoot")
	user := setting("runAsUser")
	if id, known := user.Int(); known && id == 0 && nonRoot.True() {
		p.fail(code.RootUser, user.Pos, "%s: container %s has runAsUser 0 and runAsNonRoot, so the kubelet refuses to start it", p, container.Get("name").Str()).
			Note(nonRoot.Pos, "runAsNonRoot is set here").Hint("run it as another user, or set runAsNonRoot: false on the container")
	}
}

func (p pod) checkVariables(container *tree.Node) {
	variables := container.Get("env").Elements()
	if len(variables) < 2 {
		return
	}
	first := make(map[string]int, len(variables))
	for i, variable := range variables {
		name := variable.Get("name")
		earlier, repeated := first[name.Str()]
		switch {
		case !name.Is(tree.String):
		case !repeated:
			first[name.Text] = i
		case !strings.Contains(variable.Get("value").Str(), "$("+name.Text+")"): // Which builds on the earlier value.
			p.log.Warn(code.Variable, name.Pos, "%s: container %s sets %s twice: only the last counts, and server-side apply refuses the repeat", p, container.Get("name").Str(), name.Text).
				Note(variables[earlier].At("name"), "it is first set here").Hint("remove one")
		}
	}
	if container.Get("envFrom") == nil {
		p.checkExpansions(variables, first)
	}
}

// checkExpansions reports a $(NAME) that comes before NAME. first holds the index of each name.
func (p pod) checkExpansions(variables []*tree.Node, first map[string]int) {
	for i, variable := range variables {
		value := variable.Get("value")
		for _, name := range referencesIn(value.Str()) {
			if first[name] > i {
				p.log.Warn(code.Variable, value.Pos, "%s: %s uses $(%s), which is set after it, so the text stays as it is", p, variable.Get("name").Str(), name).
					Note(variables[first[name]].At("name"), "%s is set here", name).Hint("move %s up", name)
			}
		}
	}
}

// referencesIn returns the NAME of each $(NAME) in a text. $$ is a plain $.
func referencesIn(text string) []string {
	var names []string
	_, rest, _ := strings.Cut(strings.ReplaceAll(text, "$$", ""), "$(")
	for reference := range strings.SplitSeq(rest, "$(") {
		if name, _, closed := strings.Cut(reference, ")"); closed {
			names = append(names, name)
		}
	}
	return names
}
