package fit

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkVersions reports a version in a field that cannot change, or in the name of a claim.
func (x *index) checkVersions() {
	for _, claim := range x.each("PersistentVolumeClaim") {
		x.checkClaimName(claim, claim.Defaulted.Get("metadata", "name"))
	}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		for _, m := range x.each(kind) {
			// A workload that is named for its version is replaced, and not updated.
			if m.versionIn(m.Name) == "" {
				x.checkFixedLabels(m, m.spec().Get("selector", "matchLabels"), "its selector")
			}
			templates := m.spec().Get("volumeClaimTemplates").Elements()
			if len(templates) > 0 {
				x.checkClaimName(m, m.Defaulted.Get("metadata", "name"))
			}
			for _, claim := range templates {
				x.checkClaimName(m, claim.Get("metadata", "name"))
				x.checkFixedLabels(m, claim.Get("metadata", "labels"), "a claim template")
			}
		}
	}
}

// versions returns those that the next release will change: the chart's and the app's.
func (m member) versions() []string {
	labels := m.Defaulted.Get("metadata", "labels")
	versions := append(slices.Clip(m.release.Versions), labels.Get("app.kubernetes.io/version").Str(), chartVersion(labels.Get("helm.sh/chart").Str()))
	return slices.DeleteFunc(versions, func(v string) bool { return strings.Count(v, ".") < 2 })
}

// chartVersion returns 1.2.3 for the label app-1.2.3, or "".
func chartVersion(label string) string {
	for rest := label; rest != ""; {
		_, rest, _ = strings.Cut(rest, "-")
		if isVersion(rest) {
			return rest
		}
	}
	return ""
}

// isVersion reports whether text begins like 1.2.3 or v1.2.3.
func isVersion(text string) bool {
	parts := strings.SplitN(strings.TrimPrefix(text, "v"), ".", 3)
	return len(parts) == 3 && isDigits(parts[0]) && isDigits(parts[1]) && parts[2] != "" && isDigits(parts[2][:1])
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// versionIn returns the version that a name or a label holds, with dots or with dashes, or "".
func (m member) versionIn(text string) string {
	if !strings.ContainsAny(text, "0123456789") {
		return ""
	}
	dashed := strings.NewReplacer(".", "-", "+", "-", "_", "-")
	for _, version := range m.versions() {
		before, after, found := strings.Cut(dashed.Replace(text), dashed.Replace(strings.TrimPrefix(version, "v")))
		if found && strings.TrimRight(before, "0123456789") == before && strings.TrimLeft(after, "0123456789") == after {
			return version
		}
	}
	return ""
}

func (x *index) checkFixedLabels(m member, labels *tree.Node, place string) {
	for _, f := range labels.Entries() {
		value := f.Value.Str()
		isChart := (f.Key == "helm.sh/chart" || f.Key == "chart") && chartVersion(value) != ""
		isApp := f.Key == "app.kubernetes.io/version" && isVersion(value)
		if isChart || isApp || m.versionIn(value) != "" {
			x.log.Warn(code.Versioned, f.Pos, "%s has the version label %s=%s in %s, which cannot change, so the API server will refuse the next version", m, f.Key, value, place).
				Hint("take the label out of %s before the first install; later, that needs the workload to be deleted", place)
			return
		}
	}
}

func (x *index) checkClaimName(m member, name *tree.Node) {
	if version := m.versionIn(name.Str()); version != "" {
		x.log.Warn(code.Versioned, name.Pos, "%s has the version %s in the name of a claim, so the next version gets a new and empty volume", m, version).
			Hint("give it a name that does not change")
	}
}
