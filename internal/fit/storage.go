package fit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// storageClass is a class of a release, of the platform or of provides.
type storageClass struct {
	name string
	// provisioner is "" for a class of provides.
	provisioner string
	// owners are the StorageClass objects of that name. Only a release's class has any.
	owners []member
}

// object returns the StorageClass, or nil if no release has it.
func (c storageClass) object() *tree.Node {
	if len(c.owners) == 0 {
		return nil
	}
	return c.owners[0].Defaulted
}

// driver is what is known of a provisioner. It is zero for one that belongs to no cloud.
type driver struct {
	cloud pool.Cloud
	// disk says that its volumes are block disks, and not shared file systems.
	disk bool
}

func driverOf(provisioner string) driver {
	switch provisioner {
	case "ebs.csi.aws.com", "ebs.csi.eks.amazonaws.com", "kubernetes.io/aws-ebs":
		return driver{cloud: pool.EKS, disk: true}
	case "efs.csi.aws.com", "fsx.csi.aws.com", "fsx.openzfs.csi.aws.com":
		return driver{cloud: pool.EKS}
	case "disk.csi.azure.com", "kubernetes.io/azure-disk":
		return driver{cloud: pool.AKS, disk: true}
	case "file.csi.azure.com", "blob.csi.azure.com", "kubernetes.io/azure-file":
		return driver{cloud: pool.AKS}
	}
	return driver{}
}

// storage is what a cluster's claims can bind to.
type storage struct {
	*index
	classes      map[string]storageClass
	defaultClass string
	// static holds the storageClassName of each PersistentVolume, "" included.
	static map[string]bool
	// volumes holds the PersistentVolumes that any claim may take, by class, and reserved the others, by the claim that they name.
	volumes  map[string][]member
	reserved map[objectKey]member
	// incomplete says that there may be other classes or volumes, or another default.
	incomplete bool
}

func (x *index) checkStorageClasses() {
	s := x.storage
	for _, m := range x.all {
		if m.is("StorageClass") {
			s.checkProvisioner(m)
		}
		if m.Incomplete {
			continue
		}
		for _, claim := range claimsOf(m) {
			s.checkClaim(m, claim)
		}
	}
}

// claimsOf returns the claim that an object is, or the templates of those that it makes.
func claimsOf(m member) []*tree.Node {
	if m.is("PersistentVolumeClaim") {
		return []*tree.Node{m.Defaulted}
	}
	var claims []*tree.Node
	if m.is("StatefulSet") {
		claims = append(claims, m.spec().Get("volumeClaimTemplates").Elements()...)
	}
	_, template := m.Pod()
	for _, volume := range template.Get("spec", "volumes").Elements() {
		if claim := volume.Get("ephemeral", "volumeClaimTemplate"); claim != nil {
			claims = append(claims, claim)
		}
	}
	return claims
}

func (x *index) newStorage() *storage {
	s := &storage{
		index:      x,
		classes:    map[string]storageClass{},
		static:     map[string]bool{},
		incomplete: x.Incomplete || x.unnamed["StorageClass"] || x.Platform.Cloud == "",
		volumes:    map[string][]member{},
		reserved:   map[objectKey]member{},
	}
	for _, name := range x.Provides.StorageClasses {
		s.classes[name] = storageClass{name: name}
	}
	for _, c := range x.Platform.StorageClasses {
		s.classes[c.Name] = storageClass{name: c.Name, provisioner: c.Provisioner}
		if c.Default {
			s.defaultClass = c.Name
		}
	}
	if name := x.Provides.DefaultStorageClass; name != "" {
		s.defaultClass = name
		s.classes[name] = storageClass{name: name, provisioner: s.classes[name].provisioner}
	}
	for _, m := range x.all {
		switch {
		case m.is("StorageClass"):
			s.addClass(m)
		case m.is("PersistentVolume"):
			class := m.spec().Get("storageClassName")
			s.static[class.Str()] = true
			s.addVolume(m)
			s.incomplete = s.incomplete || class.Is(tree.Unknown) || m.spec().Is(tree.Unknown)
		}
	}
	return s
}

func (s *storage) addClass(m member) {
	s.classes[m.Name] = storageClass{
		name:        m.Name,
		provisioner: m.Defaulted.Get("provisioner").Str(),
		owners:      append(s.classes[m.Name].owners, m),
	}
	for _, key := range []string{"storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"} {
		isDefault := m.annotations().Get(key)
		if isDefault.Str() == "true" {
			s.defaultClass = m.Name
		}
		if isDefault.Is(tree.Unknown) || m.annotations().Is(tree.Unknown) {
			s.incomplete = true
		}
	}
}

// checkProvisioner reports a StorageClass for the driver of another cloud.
func (s *storage) checkProvisioner(m member) {
	provisioner := m.Defaulted.Get("provisioner")
	d := driverOf(provisioner.Str())
	// A metal cluster may well run on a cloud's machines.
	if d.cloud == "" || d.cloud == s.Platform.Cloud || s.Platform.Cloud == pool.Metal || s.Platform.Cloud == "" {
		return
	}
	// The driver of a shared file system can be installed outside its cloud.
	installed := len(s.clusterWide("CSIDriver", provisioner.Text)) > 0 || slices.Contains(s.Provides.Objects, "CSIDriver/"+provisioner.Text)
	if installed && !d.disk {
		return
	}
	s.log.Error(code.WrongCloud, provisioner.Pos, "%s uses the provisioner %s, which does not run on %s, the platform of %s",
		m, provisioner.Text, strings.ToUpper(string(s.Platform.Cloud)), report.ThisCluster).
		Note(s.Pos, "the cluster is declared here").
		Hint("release the class only on %s; a class that is installed by other means goes under provides", strings.ToUpper(string(d.cloud)))
}

// classAskedBy returns the class that a claim or a volume names, or nil.
func classAskedBy(claim *tree.Node) *tree.Node {
	return cmp.Or(claim.Get("metadata", "annotations", corev1.BetaStorageClassAnnotation), claim.Get("spec", "storageClassName"))
}

// classOf returns the class of a claim, if the cluster is known to have it.
func (s *storage) classOf(claim *tree.Node) (storageClass, bool) {
	name := s.defaultClass
	if asked := classAskedBy(claim); asked.IsSet() {
		name = asked.Str()
	}
	class, known := s.classes[name]
	return class, known && name != "" && len(class.owners) < 2
}

func (s *storage) checkClaim(m member, claim *tree.Node) {
	spec := claim.Get("spec")
	if !spec.Is(tree.Map) || spec.Get("volumeName").IsSet() {
		return
	}
	asked := classAskedBy(claim)
	name := s.defaultClass
	if asked.IsSet() {
		name = asked.Str()
	}
	// With storageClassName: "", a claim asks for a volume that exists already.
	if asked.IsSet() && name == "" || s.static[name] {
		return
	}
	if class, exists := s.classes[name]; exists {
		s.checkOrder(m, "the storage class "+name, spec.At("storageClassName"), class.owners)
		s.checkAccess(m, spec, class)
		return
	}
	if !s.incomplete && !s.provided("StorageClass", "", name) {
		s.reportNoClass(m, spec, asked)
	} else if s.Platform.Cloud == "" {
		s.checkClassSpelling(m, code.StorageClass, "StorageClass", asked)
	}
}

func (s *storage) reportNoClass(m member, spec, asked *tree.Node) {
	names := slices.Sorted(maps.Keys(s.classes))
	// A claim needs no StorageClass to bind to a volume that exists, and only such a claim has a selector.
	severity := diag.Error
	if spec.Get("selector").IsSet() || s.providesKind("PersistentVolume") {
		severity = diag.Warning
	}
	if asked.IsSet() {
		s.reportMissingClass(m, severity, code.StorageClass, asked.Pos, "%s asks for the storage class %s, which is missing from %s", m, asked.Str(), report.ThisCluster).
			Note(s.Pos, "%s", listClasses(names)).
			Hint("%s", hintOr(asked.Str(), names, "if it is installed by other means, list it under provides.storageClasses"))
		return
	}
	s.reportMissingClass(m, severity, code.StorageClass, spec.Pos, "%s names no storage class, and there is no default class in %s", m, report.ThisCluster).
		Note(s.Pos, "%s", listClasses(names)).
		Hint("set storageClassName; if a default is installed by other means, name it as provides.defaultStorageClass")
}

func listClasses(names []string) string {
	if len(names) == 0 {
		return report.ThisCluster + " has no class at all"
	}
	return report.ThisCluster + " has " + display.Some(names, 14)
}

// checkAccess reports a claim that asks for ReadWriteMany on a disk.
func (s *storage) checkAccess(m member, spec *tree.Node, class storageClass) {
	if !driverOf(class.provisioner).disk || mayShareDisk(spec, class) {
		return
	}
	classPos := s.Pos
	if class.object() != nil {
		classPos = class.object().At("provisioner")
	}
	for _, mode := range spec.Get("accessModes").Elements() {
		if mode.Str() == string(corev1.ReadWriteMany) {
			s.log.Error(code.AccessMode, mode.Pos, "%s asks for ReadWriteMany, but the class %s makes block disks, which one node mounts at a time", m, class.name).
				Note(classPos, "its provisioner is %s", class.provisioner).
				Hint("use ReadWriteOnce, or a class of EFS or Azure Files; one that is installed by other means goes under provides.storageClasses")
		}
	}
}

// mayShareDisk reports whether several nodes may be able to write to a claim's disk.
// It must be a raw block device, and on AWS of the type io2.
func mayShareDisk(spec *tree.Node, class storageClass) bool {
	if spec.Get("volumeMode").Str() == string(corev1.PersistentVolumeFilesystem) {
		return false
	}
	parameters := class.object().Get("parameters")
	// A VolumeAttributesClass can replace the type that the StorageClass gives.
	if driverOf(class.provisioner).cloud == pool.AKS || parameters.HasUnknown() || spec.Get("volumeAttributesClassName").IsSet() {
		return true
	}
	return slices.ContainsFunc(parameters.Entries(), func(f tree.Field) bool {
		return strings.EqualFold(f.Key, "type") && strings.EqualFold(f.Value.Str(), "io2")
	})
}

// checkClassSpelling is for a cluster whose own classes are unknown. It warns of one that is a slip away from a class among the objects.
func (x *index) checkClassSpelling(m member, c code.Code, kind string, name *tree.Node) {
	key := objectKey{kind: kind, name: name.Str()}
	if key.name == "" || len(x.byName[key]) > 0 {
		return
	}
	if meant, found := x.misspelt(key); found {
		x.log.Warn(c, name.Pos, "%s asks for the %s %s, which is not among the objects", m, kind, key.name).
			Note(meant.namePos(), "this one has nearly that name").Hint("did you mean %s?", meant.Name)
	}
}
