package fit

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/slipway/slipway/internal/platform/aws/eks"
	"github.com/slipway/slipway/internal/platform/machine"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const (
	ebsDriver      = "ebs.csi.aws.com"
	autoModeDriver = "ebs.csi.eks.amazonaws.com"
)

// diskType returns the type of disk that a class makes, in lower case, or "" where that is not known.
func (c storageClass) diskType() string {
	parameters := c.object().Get("parameters")
	d := driverOf(c.provisioner)
	if !d.disk || parameters.HasUnknown() {
		return ""
	}
	for _, f := range parameters.Entries() {
		if key := strings.ToLower(f.Key); key == "type" || key == "skuname" || key == "storageaccounttype" {
			return strings.ToLower(f.Value.Str())
		}
	}
	switch {
	case d.cloud == pool.EKS && strings.HasPrefix(c.provisioner, "kubernetes.io/"):
		return "gp2"
	case d.cloud == pool.EKS:
		return "gp3"
	case c.object() == nil && strings.HasSuffix(c.name, "premium-v2"):
		return "premiumv2_lrs"
	case c.object() == nil && strings.HasSuffix(c.name, "premium"):
		return "premium_lrs"
	}
	return "standardssd_lrs"
}

// diskSizes returns the least and the most GiB of a type of disk, and zeros for one that it does not know.
func diskSizes(diskType string) (least, most int64) {
	const tib = 1024
	switch diskType {
	case "gp2":
		return 1, 16 * tib
	case "gp3", "premiumv2_lrs", "ultrassd_lrs":
		return 1, 64 * tib
	case "io1":
		return 4, 16 * tib
	case "io2":
		return 4, 64 * tib
	case "st1", "sc1":
		return 125, 16 * tib
	case "standard":
		return 1, tib
	case "standard_lrs", "standardssd_lrs", "standardssd_zrs", "premium_lrs", "premium_zrs":
		return 1, 32*tib - 1
	}
	return 0, 0
}

// checkDriver checks a claim against what its class's driver can make.
func (s *storage) checkDriver(m member, spec *tree.Node, class storageClass) {
	classPos := cmp.Or(class.object().At("provisioner"), s.Pos)
	isApart := len(class.owners) > 0 && !s.together(m, class.owners[0])
	s.checkAutoMode(m, spec, class, classPos)
	if s.alone && !isApart {
		s.checkAccess(m, spec, class)
	}
	for _, mode := range spec.Get("accessModes").Elements() {
		if mode.Str() == string(corev1.ReadOnlyMany) && class.provisioner == ebsDriver {
			s.log.Add(errorUnless(isApart), code.AccessMode, mode.Pos, "%s asks for ReadOnlyMany, which the EBS driver of the class %s refuses", m, class.name).
				Note(classPos, "its provisioner is %s", class.provisioner).Hint("use ReadWriteOnce, or a class of EFS")
		}
	}
	diskType := class.diskType()
	least, most := diskSizes(diskType)
	if most == 0 || spec.Get("volumeAttributesClassName").IsSet() {
		return
	}
	size := spec.Get("resources", "requests", "storage")
	asked := quantityIn(size)
	// The drivers round a size up to whole GiB.
	if asked.Sign() > 0 && asked.CmpInt64((least-1)<<30) <= 0 || asked.CmpInt64(most<<30) > 0 {
		gib := func(n int64) *resource.Quantity { return resource.NewQuantity(n<<30, resource.BinarySI) }
		s.log.Add(errorUnless(isApart), code.Volume, size.Pos, "%s asks for %s, and a disk of the class %s has %s to %s", m, &asked, class.name, gib(least), gib(most)).
			Note(classPos, "the class makes disks of the type %s", diskType).Hint("ask for a size in that range, or use another type")
	}
}

// checkAutoMode warns of a class whose driver runs on none of the cluster's nodes. Auto Mode has a driver of its own, and only its nodes have it.
func (s *storage) checkAutoMode(m member, spec *tree.Node, class storageClass, classPos tree.Pos) {
	if s.Platform.Cloud != pool.EKS || s.mayLack || s.providesKind("NodePool") || driverOf(class.provisioner) != (driver{cloud: pool.EKS, disk: true}) {
		return
	}
	auto, others := s.autoModeShare()
	switch {
	case class.provisioner != autoModeDriver && auto && !others:
		s.log.Warn(code.Volume, spec.At("storageClassName"), "%s uses the class %s, whose provisioner is %s, and the nodes of EKS Auto Mode attach only volumes of %s", m, class.name, class.provisioner, autoModeDriver).
			Note(classPos, "the class is here").Hint("use a class with the provisioner %s", autoModeDriver)
	case class.provisioner == autoModeDriver && !auto && others:
		s.log.Warn(code.Volume, spec.At("storageClassName"), "%s uses the class %s, whose provisioner %s serves only the nodes of EKS Auto Mode", m, class.name, autoModeDriver).
			Note(classPos, "the class is here").Hint("use the provisioner %s; if the cluster runs Auto Mode, say so with eks.autoMode", ebsDriver)
	}
}

// autoModeShare reports whether the cluster has nodes of Auto Mode, and whether it has others.
func (s *storage) autoModeShare() (auto, others bool) {
	auto = s.Platform.AutoMode
	others = slices.ContainsFunc(s.Platform.Pools, func(p pool.Pool) bool {
		label, _ := labelOf(&p, eks.ComputeTypeKey)
		return label.Value != "auto" && !isFargate(p)
	})
	for _, m := range s.eachOf("karpenter.sh", "NodePool") {
		isAuto := m.spec().Get("template", "spec", "nodeClassRef", "group").Str() == "eks.amazonaws.com"
		auto = auto || isAuto
		others = others || !isAuto
	}
	return auto, others
}

// checkDiskSupport checks that the nodes which a workload may run on can attach its disks.
func (p *placement) checkDiskSupport(t *tenant) {
	claims := claimsOf(t.member)
	for _, use := range p.claimsUsedBy(t.workload) {
		claims = append(claims, use.claim.Defaulted)
	}
	for _, claim := range claims {
		class, known := p.storage.classOf(claim)
		diskType := class.diskType()
		if !known || diskType == "" || p.storage.static[class.name] || claim.Get("spec", "volumeName").IsSet() || t.reported || !p.listPools(t) {
			continue
		}
		all := func(holds func(*pool.Pool) bool) bool {
			return !slices.ContainsFunc(t.reach.fits, func(f fitting) bool { return f.Incomplete || !holds(f.Pool) })
		}
		lacksPremium := func(one *pool.Pool) bool {
			return len(one.Machines) == 1 && machine.LacksPremiumStorage(one.Machines[0].Size)
		}
		first := t.reach.fits[0]
		at := claim.At("spec", "storageClassName")
		switch {
		case strings.HasPrefix(diskType, "premium") && all(lacksPremium):
			p.reportRoom(t, "", code.Volume, at, "%s uses a Premium disk of the class %s, which no machine that it may run on can attach", t, class.name).
				Note(first.Machines[0].Pos, "pool %s has the size %s", first.Name, first.Machines[0].Size).Hint("use a size with an s, such as Standard_D4s_v5, or the class managed-csi")
		case (diskType == "premiumv2_lrs" || diskType == "ultrassd_lrs") && all(func(one *pool.Pool) bool { return one.Zoneless }):
			p.log.Warn(code.Volume, at, "%s uses a disk of the class %s, which in most regions attaches only to machines in an availability zone", t, class.name).
				Note(first.Pos, "pool %s has no availabilityZones", first.Name).Hint("run it on a pool with availabilityZones")
		case all(func(one *pool.Pool) bool { return isFargate(*one) }):
			p.reportRoom(t, "", code.Volume, at, "%s uses an EBS volume of the class %s, and runs on Fargate, which cannot attach one", t, class.name).
				Note(first.Pos, "the Fargate profile %s selects it", first.Name).Hint("use EFS, or run it on a node group")
		}
	}
}
