package policy

import "github.com/vouchgate/vouchgate/gate"

// LoadOption adds a check to [Load] or [Parse].
type LoadOption struct{ compile gate.Compiler }

// CheckConditions compiles the policy's conditions, so that a mistake in one is
// refused with its line and column. Without it, a Guard finds the mistake.
func CheckConditions(compile gate.Compiler) LoadOption { return LoadOption{compile} }

func checkRules(rules gate.Rules, section *node, options []LoadOption) error {
	err := checkAllowList(section.child("allow_tools"))
	for _, option := range options {
		for i, condition := range rules.Conditions {
			if err != nil || option.compile == nil {
				break
			}
			if _, mistake := option.compile(condition.DenyIf); mistake != nil {
				err = faultAt(section.child("conditions").children[i].child("deny_if").at, "deny_if: %w", mistake)
			}
		}
	}
	return err
}

// checkAllowList refuses a list whose entries were all commented out, which would
// otherwise allow every tool.
func checkAllowList(list *node) error {
	if list != nil && list.isNull() {
		return faultAt(list.keyAt, "%s has no value: write [] to allow no tool, or remove the key to allow all", list.key)
	}
	return nil
}
