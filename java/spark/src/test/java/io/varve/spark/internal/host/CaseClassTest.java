package io.varve.spark.internal.host;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.junit.jupiter.api.Test;

class CaseClassTest {
  @Test
  void changesArgumentsByName() {
    CaseClass<Or> or = new CaseClass<>(Or.class, "right").andIfPresent("middle");
    Or original = new Or(Literal.TrueLiteral(), Literal.TrueLiteral());

    assertThat(or.missing()).isEmpty();
    assertThat(or.copy(original, Literal.FalseLiteral(), "unused").sql())
        .isEqualTo("(true OR false)");
  }

  @Test
  void namesAnArgumentThatTheClassLacks() {
    assertThat(new CaseClass<>(Or.class, "left", "middle").missing())
        .containsExactly(Or.class.getName() + ".middle");
  }
}
