package dev.gangway.testing.arguments;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A member with a sample for each of its slots. */
record Call(Member member, List<Sample> samples) {
  Call with(int slot, Sample sample) {
    List<Sample> changed = new ArrayList<>(samples);
    changed.set(slot, sample);
    return new Call(member, changed);
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ", member.name() + "(", ")");
    for (int slot = 0; slot < samples.size(); slot++) {
      text.add(member.slots().get(slot).name() + "=" + samples.get(slot).label());
    }
    return text.toString();
  }
}
