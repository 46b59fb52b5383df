package awsrules

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

func checkEBS(s settings, autoMode bool, attributes attributes) {
	misspelt := checkEBSKeys(s, autoMode)
	s = withoutUnset(checkNumbers(s))
	checkTags(s)
	checkEBSSwitches(s)
	checkFileSystem(s, autoMode)
	s.integer("volumeInitializationRate", 100, 300)

	switch {
	case attributes.alone:
		checkVolume(s, misspelt)
	case attributes.incomplete:
		checkVolume(s.asWarnings(), misspelt)
	default:
		// These are warnings, since a claim that is bound already is modified under other rules.
		for _, parameters := range attributes.used {
			combined := withAttributes(s, parameters).asWarnings()
			checkVolume(withoutUnset(checkNumbers(combined)), misspelt)
		}
	}
}

// checkEBSKeys reports whether there is an unknown key, which may be a typo of one that the driver needs.
func checkEBSKeys(s settings, autoMode bool) (misspelt bool) {
	known := strings.Fields(`type iops iopsPerGB allowAutoIOPSPerGBIncrease allowAutoIOPSIncreaseOnModify throughput encrypted kmsKeyId
		fsType blockSize inodeSize bytesPerInode numberOfInodes ext4BigAlloc ext4ClusterSize ext4EncryptionSupport
		volumeInitializationRate blockExpress blockAttachUntilInitialized`)
	unknown := s.unknownKeys(known, csiPrefix, tagPrefix)
	for _, key := range unknown {
		hint := didYouMean(key.meant)
		switch {
		case strings.EqualFold(key.Key, "volumeType"):
			hint = didYouMean("type")
		case strings.EqualFold(key.Key, "outpostArn"):
			hint = "it is a parameter of a VolumeSnapshotClass; a volume's Outpost is that of its node"
		case key.Key == "fileSystemId" || key.Key == "provisioningMode":
			hint = "it is a parameter of the provisioner " + EFS
		}
		if autoMode && key.meant == "" {
			// Auto Mode's provisioner has no public source, so its list of keys is open.
			s.log.Warn(code.AWSUnknownKey, key.Pos, "EKS Auto Mode is not known to take the parameter %s", key.Key).Hint("%s", hint)
			continue
		}
		s.log.Error(code.AWSUnknownKey, key.Pos, "the EBS driver refuses the parameter %s", key.Key).Hint("%s", hint)
	}
	for _, f := range s.node.Entries() {
		if strings.HasPrefix(f.Key, csiPrefix) && f.Key != fsTypeKey && strings.EqualFold(f.Key, fsTypeKey) {
			s.log.Error(code.AWSUnknownKey, f.Pos, "the provisioner refuses the parameter %s", f.Key).Hint("%s", didYouMean(fsTypeKey))
		}
	}
	return len(unknown) > 0
}

// withoutUnset removes the text parameters that are empty, which the driver takes as unset.
func withoutUnset(s settings) settings {
	for _, key := range []string{"type", "kmsKeyId", fsTypeKey, "blockSize", "inodeSize", "bytesPerInode", "numberOfInodes", "ext4ClusterSize"} {
		if text, known := s.text(key); known && text == "" {
			s = s.without(key)
		}
	}
	return s
}

func checkEBSSwitches(s settings) {
	for _, key := range []string{"encrypted", "allowAutoIOPSPerGBIncrease", "allowAutoIOPSIncreaseOnModify", "ext4BigAlloc", "ext4EncryptionSupport"} {
		value, _ := s.text(key)
		if value != "" && value != "true" && !strings.EqualFold(value, "false") {
			s.warn(key, `the driver reads %s %q as false: only exactly "true" is true`, key, value)
		}
	}
	if s.get("kmsKeyId").Str() != "" && s.get("encrypted").Str() == "false" {
		s.warn("encrypted", "encrypted is false, but kmsKeyId turns encryption on")
	}
}

// mayBeOn reports whether a switch of the EBS driver is true or unknown.
func mayBeOn(s settings, key string) bool {
	value, known := s.text(key)
	return value == "true" || s.has(key) && !known
}

func checkFileSystem(s settings, autoMode bool) {
	if s.has("fsType") {
		s.warn("fsType", "the EBS driver ignores the parameter fsType").Hint("use %s", fsTypeKey)
	}
	fsType := "ext4"
	if s.has(fsTypeKey) {
		fsType = strings.ToLower(s.get(fsTypeKey).Str())
	}
	supported := []string{"ext3", "ext4", "xfs", "ntfs"}
	switch {
	case fsType == "ext2" && !autoMode:
		s.fail(fsTypeKey, "current versions of the EBS driver refuse to mount ext2").Hint("use ext4")
	case fsType != "ext2" && !slices.Contains(supported, fsType):
		s.oneOf(fsTypeKey, supported...)
		return
	}
	checkFormatOptions(s, fsType)
}

func checkFormatOptions(s settings, fsType string) {
	onlyFor := func(key string, isSet bool, types ...string) {
		if isSet && !slices.Contains(types, fsType) {
			s.fail(key, "%s does not apply to the file system %s", key, fsType)
		}
	}
	for _, key := range []string{"blockSize", "inodeSize"} {
		onlyFor(key, s.get(key).Is(tree.String), "ext2", "ext3", "ext4", "xfs")
	}
	for _, key := range []string{"bytesPerInode", "numberOfInodes"} {
		onlyFor(key, s.get(key).Is(tree.String), "ext2", "ext3", "ext4")
	}
	for _, key := range []string{"ext4BigAlloc", "ext4EncryptionSupport"} {
		onlyFor(key, s.get(key).Str() == "true", "ext4")
	}
	hasClusterSize := s.get("ext4ClusterSize").Is(tree.String)
	onlyFor("ext4ClusterSize", hasClusterSize, "ext4")
	if fsType == "ext4" && hasClusterSize && !mayBeOn(s, "ext4BigAlloc") {
		s.fail("ext4ClusterSize", `ext4ClusterSize needs ext4BigAlloc: "true"`)
	}
}
