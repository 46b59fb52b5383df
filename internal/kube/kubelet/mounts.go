package kubelet

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkMounts reports the mounts that a runtime cannot make. They are warnings, since runtimes differ.
func (p pod) checkMounts(container *tree.Node) {
	mounts := container.Get("volumeMounts").Elements()
	if len(mounts) == 0 {
		return
	}
	written := p.writtenVolumes()
	// folders holds the mounts of a whole volume that the kubelet writes, by their paths.
	folders := map[string]*tree.Node{}
	seen := map[string]*tree.Node{}
	for _, mount := range mounts {
		at := mount.Get("mountPath")
		if !at.Is(tree.String) {
			continue
		}
		target := path.Join("/", at.Text)
		if first := seen[target]; first != nil {
			p.log.Warn(code.Mount, at.Pos, "%s: mountPath %s is the same place as %s, so one volume hides the other", p, at.Text, first.Text).Note(first.Pos, "the other is here")
		}
		seen[target] = at
		isWritten := written[mount.Get("name").Str()]
		if isWritten && !hasSubPath(mount) {
			folders[target] = at
		}
		p.checkTarget(at, target, isWritten || mount.Get("readOnly").True())
	}
	for _, mount := range mounts {
		if written[mount.Get("name").Str()] && mount.Get("subPath").Str() != "" {
			p.checkNestedFile(mount.Get("mountPath"), folders)
		}
	}
}

func hasSubPath(mount *tree.Node) bool {
	isGiven := func(n *tree.Node) bool { return n.Str() != "" || n.Is(tree.Unknown) }
	return isGiven(mount.Get("subPath")) || isGiven(mount.Get("subPathExpr"))
}

// writtenVolumes returns the names of the volumes whose files the kubelet writes. They are always read-only.
func (p pod) writtenVolumes() map[string]bool {
	written := map[string]bool{}
	for _, volume := range p.spec.Get("volumes").Elements() {
		if cmp.Or(volume.Get("configMap"), volume.Get("secret"), volume.Get("downwardAPI"), volume.Get("projected")) != nil {
			written[volume.Get("name").Str()] = true
		}
	}
	return written
}

func (p pod) checkTarget(at *tree.Node, target string, readOnly bool) {
	// runc takes only the few files there that lxcfs emulates, and settings under /proc/sys.
	emulated := []string{"cpuinfo", "diskstats", "meminfo", "stat", "swaps", "uptime", "loadavg", "slabinfo", "net/dev"}
	inProc, isInProc := strings.CutPrefix(target, "/proc/")
	switch {
	case target == "/":
		p.log.Warn(code.Mount, at.Pos, "%s: mountPath %s would hide the whole image, and the runtime refuses it", p, at.Text).
			Hint("mount it in a folder; for one file, use subPath")
	case isInProc && !slices.Contains(emulated, inProc) && !strings.HasPrefix(inProc, "sys/"):
		p.log.Warn(code.Mount, at.Pos, "%s: mountPath %s is inside /proc, where the runtime refuses to mount", p, at.Text).Hint("mount it elsewhere, such as /host%s", target)
	case target == "/run/secrets" && readOnly && p.mountsToken():
		p.log.Warn(code.Mount, at.Pos, "%s: mountPath %s is read-only, and in most images the ServiceAccount's token must be mounted below it", p, at.Text).
			Hint("mount it in a folder below that, or set automountServiceAccountToken: false")
	}
}

// mountsToken reports whether the pod surely gets a token. A ServiceAccount of its own may turn that off.
func (p pod) mountsToken() bool {
	automount := p.spec.Get("automountServiceAccountToken")
	return automount.True() || automount == nil && p.spec.Get("serviceAccountName") == nil
}

// checkNestedFile reports a file that is mounted into a volume which the kubelet writes. The kubelet makes a folder for it there.
func (p pod) checkNestedFile(at *tree.Node, folders map[string]*tree.Node) {
	outer := folders[path.Dir(path.Join("/", at.Str()))]
	if outer != nil && at.Is(tree.String) {
		p.log.Warn(code.Mount, at.Pos, "%s: the file %s is mounted inside the read-only volume at %s, which the runtime refuses", p, at.Text, outer.Text).
			Note(outer.Pos, "that volume is mounted here").Hint("put both in one projected volume, or mount each file with a subPath")
	}
}

// checkSubPathVariables reports a subPathExpr with a variable that the container lacks.
func (p pod) checkSubPathVariables(container *tree.Node) {
	for _, mount := range container.Get("volumeMounts").Elements() {
		expression := mount.Get("subPathExpr")
		for _, name := range referencesIn(expression.Str()) {
			mayBeIt := func(variable *tree.Node) bool {
				return !variable.Get("name").Is(tree.String) || variable.Get("name").Text == name
			}
			// The kubelet adds variables for Services, and a webhook may add any.
			if container.Get("envFrom") == nil && !container.Get("env").Is(tree.Unknown) && !slices.ContainsFunc(container.Get("env").Elements(), mayBeIt) {
				p.log.Warn(code.Mount, expression.Pos, "%s: subPathExpr uses $(%s), which container %s does not set, so the kubelet refuses to start it", p, name, container.Get("name").Str()).
					Hint("add %s to its env", name)
			}
		}
	}
}
