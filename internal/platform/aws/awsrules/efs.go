package awsrules

import (
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
)

// efsClass is the parameters of a class of the EFS driver.
type efsClass struct {
	settings
	// meant holds the keys that a typo stands for, so that they are not also reported as missing.
	meant map[string]bool
}

// fileSystemKeys are the ways to name a file system.
func fileSystemKeys() []string {
	return []string{"fileSystemId", "fileSystemIdConfigRef", "fileSystemIdSecretRef"}
}

func checkEFS(s settings) {
	needed := append([]string{"provisioningMode", "directoryPerms"}, fileSystemKeys()...)
	optional := strings.Fields(`gidRangeStart gidRangeEnd uid gid basePath subPathPattern ensureUniqueDirectory reuseAccessPoint
		az enforceZoneAffinity enableTagging`)
	known := slices.Concat(optional, needed)
	c := efsClass{settings: s, meant: map[string]bool{}}
	for _, key := range s.unknownKeys(known, csiPrefix) {
		c.meant[key.meant] = true
		severity := diag.Warning
		if slices.Contains(needed, key.meant) && !s.has(key.meant) {
			severity = diag.Error
		}
		s.log.Add(severity, code.AWSUnknownKey, key.Pos, "the EFS driver ignores the parameter %s", key.Key).Hint("%s", didYouMean(key.meant))
	}
	checkEFSType(s, fsTypeKey)
	// A class with none of the driver's parameters serves static volumes.
	if !slices.ContainsFunc(known, c.given) {
		return
	}
	c.checkMode()
	c.checkFileSystem()
	c.checkPermissions()
	c.checkSwitches()
	c.checkOwners()
	c.checkPath()
}

// given reports whether a key has a value, or a typo stands for it.
func (c efsClass) given(key string) bool { return c.has(key) && !c.isBlank(key) || c.meant[key] }

func (c efsClass) checkMode() {
	if !c.given("provisioningMode") {
		c.fail("provisioningMode", "an EFS class with parameters needs provisioningMode").Hint("add provisioningMode: efs-ap")
		return
	}
	if !c.oneOf("provisioningMode", "efs-ap", "s3files-ap") || c.get("provisioningMode").Text == "efs-ap" {
		return
	}
	for _, key := range []string{"reuseAccessPoint", "az"} {
		if c.has(key) {
			c.fail(key, "%s works only with provisioningMode efs-ap", key)
		}
	}
}

// checkFileSystem follows the driver, which trims these parameters and takes a blank one as absent.
func (c efsClass) checkFileSystem() {
	var set []string
	for _, key := range fileSystemKeys() {
		if _, known := c.text(key); known && !c.isBlank(key) {
			set = append(set, key)
		}
	}
	switch {
	case len(set) > 1:
		c.fail(set[1], "an EFS class takes only one of %s", display.And(set))
	case !slices.ContainsFunc(fileSystemKeys(), c.given):
		c.fail("fileSystemId", "an EFS class with parameters needs fileSystemId")
	case c.isBlank("fileSystemIdConfigRef") && c.given("fileSystemIdSecretRef"):
		c.warn("fileSystemIdConfigRef", "the driver tries this empty reference before fileSystemIdSecretRef, and fails").Hint("remove it")
	}
	for _, key := range set {
		text := strings.TrimSpace(c.get(key).Text)
		if key == "fileSystemId" && !isFileSystemID(text) {
			c.fail(key, "fileSystemId takes fs- and 8 to 40 lower-case hex digits, not %q", text)
		}
		if key != "fileSystemId" && !isKeyReference(text) {
			c.fail(key, "%s takes namespace/name/key, not %q", key, text)
		}
	}
}

func isFileSystemID(text string) bool {
	hex, hasPrefix := strings.CutPrefix(text, "fs-")
	return hasPrefix && len(hex) >= 8 && len(hex) <= 40 && only(hex, digits+"abcdef")
}

func isKeyReference(text string) bool {
	parts := strings.Split(text, "/")
	return len(parts) == 3 && !slices.Contains(parts, "")
}

func (c efsClass) checkPermissions() {
	perms, known := c.text("directoryPerms")
	switch {
	case !c.given("directoryPerms"):
		c.fail("directoryPerms", "an EFS class with parameters needs directoryPerms").Hint(`add directoryPerms: "700"`)
	case known && (len(perms) < 3 || len(perms) > 4 || !only(perms, "01234567")):
		c.fail("directoryPerms", "directoryPerms takes three or four octal digits, such as 700, not %q", perms)
	}
}

func (c efsClass) checkSwitches() {
	for _, key := range []string{"reuseAccessPoint", "enforceZoneAffinity", "enableTagging"} {
		if c.isBadBool(key) {
			c.fail(key, "%s takes true or false, not %q", key, c.get(key).Text)
		}
	}
	// The driver takes anything but false as true here.
	if key := "ensureUniqueDirectory"; c.isBadBool(key) {
		c.warn(key, "%s takes true or false, not %q", key, c.get(key).Text)
	}
}

func (c efsClass) checkOwners() {
	c.integer("uid", 0, math.MaxUint32)
	c.integer("gid", 0, math.MaxUint32)
	start, startKnown := c.integer("gidRangeStart", 1, math.MaxUint32)
	end, endKnown := c.integer("gidRangeEnd", 1, math.MaxUint32)
	switch {
	case c.has("gidRangeStart") && !c.has("gidRangeEnd") && !c.meant["gidRangeEnd"]:
		c.fail("gidRangeStart", "gidRangeStart needs gidRangeEnd")
	case c.has("gidRangeEnd") && !c.has("gidRangeStart") && !c.meant["gidRangeStart"]:
		c.fail("gidRangeEnd", "gidRangeEnd needs gidRangeStart")
	case startKnown && endKnown && start >= end:
		c.fail("gidRangeEnd", "gidRangeEnd %d must be above gidRangeStart %d", end, start).Note(c.pos("gidRangeStart"), "gidRangeStart is set here")
	}
}

// The driver's limits on a volume's path, and the lengths of what it puts there.
const (
	maxPathLength = 100
	maxPathDepth  = 5
	// volumeNameLength is that of pvc- and a UUID, and suffixLength that of a dash and a UUID.
	volumeNameLength = 40
	suffixLength     = 37
)

// checkPath checks the shortest folder that a volume could get.
func (c efsClass) checkPath() {
	key := "basePath"
	folder := strings.Repeat("x", volumeNameLength)
	if c.has("subPathPattern") {
		key = "subPathPattern"
		pattern, known := c.text(key)
		folder = strings.NewReplacer("${.PVC.name}", "x", "${.PVC.namespace}", "x", "${.PV.name}", folder).Replace(pattern)
		if !known {
			return
		}
		if strings.Contains(folder, "${") || strings.Contains(folder, "}") {
			c.fail(key, "subPathPattern %q has a variable that the driver does not know", pattern).
				Hint("it knows ${.PVC.name}, ${.PVC.namespace} and ${.PV.name}")
			return
		}
		if c.addsSuffix() {
			folder += strings.Repeat("x", suffixLength)
		}
	}
	shortest := path.Join("/", c.get("basePath").Str(), folder)
	depth := strings.Count(shortest, "/")
	switch {
	case len(shortest) > maxPathLength:
		c.fail(key, "a volume's path would have at least %d characters, and EFS takes %d", len(shortest), maxPathLength)
	case depth > maxPathDepth:
		c.fail(key, "a volume's path would be %d folders deep, and the driver takes %d", depth, maxPathDepth)
	}
}

// addsSuffix reports whether the driver surely makes a pattern's folder unique.
func (c efsClass) addsSuffix() bool {
	text, known := c.text("ensureUniqueDirectory")
	unique, err := strconv.ParseBool(text)
	return !c.has("ensureUniqueDirectory") || known && (unique || err != nil)
}

// checkEFSType checks the type of file system that the node plugin is asked to mount.
func checkEFSType(s settings, key string) {
	if !s.isBlank(key) {
		s.oneOf(key, "efs", "s3files")
	}
}

func checkEFSVolume(o *kube.Object, log *report.Log) {
	if csi := o.Node.Get("spec", "csi"); csi.Get("driver").Str() == EFS {
		checkEFSType(settings{node: csi, at: csi.Pos, rule: code.EFS, severity: diag.Error, log: log}, "fsType")
	}
}
