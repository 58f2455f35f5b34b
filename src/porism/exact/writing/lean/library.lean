-- Definitions and lemmas for exported proofs. A file takes the paragraphs whose names it uses.

/-- The real numbers have such roots. An even root of a negative number is left open, but is not negative. -/
class Roots (R : Type) [Field R] [LE R] where
  root : Nat → R → R
  power : ∀ n x, 0 < n → 0 ≤ x ∨ n % 2 = 1 → root n x ^ n = x
  inverse : ∀ n y, 0 < n → 0 ≤ y ∨ n % 2 = 1 → root n (y ^ n) = y
  nonneg : ∀ n x, 0 ≤ x ∨ n % 2 = 0 → 0 ≤ root n x

/-- The real numbers have such a function. -/
class Floors (R : Type) [Field R] [LE R] [LT R] where
  floor : R → Int
  bounds : ∀ x : R, (floor x : R) ≤ x ∧ x < (floor x : R) + 1

/-- The positive real numbers have such a function. -/
class Logarithms (R : Type) [Field R] [LT R] where
  ln : R → R
  product : ∀ x y, 0 < x → 0 < y → ln (x * y) = ln x + ln y
  increasing : ∀ x y, 0 < x → x < y → ln x < ln y

/-- The complex numbers have such an element. -/
class Imaginary (R : Type) [Field R] where
  i : R
  square : i ^ 2 = -1

def absolute {R : Type} [Neg R] [LE R] [OfNat R 0] [DecidableLE R] (x : R) : R := if 0 ≤ x then x else -x

def smaller {R : Type} [LE R] [DecidableLE R] (x y : R) : R := if x ≤ y then x else y

def larger {R : Type} [LE R] [DecidableLE R] (x y : R) : R := if x ≤ y then y else x

/-- Combines `f first`, …, `f (first + n - 1)`. -/
def folded {R : Type} (combine : R → R → R) (empty : R) (first : Int) (f : Int → R) : Nat → R
  | 0 => empty
  | n + 1 => combine (folded combine empty first f n) (f (first + n))

def sumOver {R : Type} [Add R] [OfNat R 0] (first last : Int) (f : Int → R) : R :=
  folded (· + ·) 0 first f (last + 1 - first).toNat

def productOver {R : Type} [Mul R] [OfNat R 1] (first last : Int) (f : Int → R) : R :=
  folded (· * ·) 1 first f (last + 1 - first).toNat

def factorial (n : Int) : Int := productOver 1 n fun k => k

def binomial (n k : Int) : Int := if 0 ≤ k ∧ k ≤ n then factorial n / (factorial k * factorial (n - k)) else 0

def Every (first last : Int) (P : Int → Prop) : Prop := ∀ n, first ≤ n → n ≤ last → P n
-- Halving the range keeps the recursion shallow.
def byHalves (P : Int → Prop) [DecidablePred P] : Nat → (first last : Int) → Bool
  | 0, first, last => last < first ∨ first = last ∧ P first
  | depth + 1, first, last =>
    byHalves P depth first ((first + last) / 2) && byHalves P depth ((first + last) / 2 + 1) last
theorem byHalves_iff (P : Int → Prop) [DecidablePred P] (depth : Nat) (first last : Int) (h : last - first < 2 ^ depth) :
    byHalves P depth first last = true ↔ Every first last P := by
  induction depth generalizing first last with
  | zero =>
    simp only [byHalves, Every, decide_eq_true_eq]
    exact ⟨by grind, fun all => by have := all first; grind⟩
  | succ depth earlier =>
    rw [byHalves, Bool.and_eq_true, earlier _ _ (by omega), earlier _ _ (by omega)]
    exact ⟨fun ⟨low, high⟩ n a b => if c : n ≤ (first + last) / 2 then low n a c else high n (by omega) b,
      fun all => ⟨fun n a b => all n a (by omega), fun n a b => all n (by omega) b⟩⟩
instance (first last : Int) (P : Int → Prop) [DecidablePred P] : Decidable (Every first last P) :=
  decidable_of_iff _ (byHalves_iff P ((last - first).toNat.log2 + 1) first last (by
    have := Int.ofNat_lt.mpr (Nat.lt_log2_self (n := (last - first).toNat))
    rw [Int.natCast_pow] at this
    exact Int.lt_of_le_of_lt (Int.self_le_toNat _) this))

abbrev IsPrime (p : Int) : Prop := 2 ≤ p ∧ Every 2 (p - 1) fun d => ¬d ∣ p

def divisorCount (n : Int) : Int := sumOver 1 n fun d => if d ∣ n then 1 else 0

def divisorSum (n : Int) : Int := sumOver 1 n fun d => if d ∣ n then d else 0

def totient (n : Int) : Int := sumOver 1 n fun k => if Int.gcd k n = 1 then 1 else 0

def digitSum (n : Int) : Int := sumOver 0 n.toNat.log2 fun k => n / 10 ^ k.toNat % 10

/-- The list holds each number that has the property, once. -/
def Lists {R : Type} (list : List R) (property : R → Prop) : Prop := list.Nodup ∧ ∀ y, y ∈ list ↔ property y

theorem lists_of {R : Type} {list : List R} {property : R → Prop} (distinct : list.Nodup)
    (taken : ∀ y ∈ list, property y) (no_other : ∀ y, property y → y ∈ list) : Lists list property :=
  ⟨distinct, fun y => ⟨taken y, no_other y⟩⟩

theorem folded_last {R : Type} (combine : R → R → R) (empty : R) (first last : Int) (f : Int → R) (h : first ≤ last) :
    folded combine empty first f (last + 1 - first).toNat
      = combine (folded combine empty first f (last - 1 + 1 - first).toNat) (f last) := by
  rw [show (last + 1 - first).toNat = (last - 1 + 1 - first).toNat + 1 by omega, folded]
  congr 2; omega

theorem folded_empty {R : Type} (combine : R → R → R) (empty : R) (first last : Int) (f : Int → R) (h : last < first) :
    folded combine empty first f (last + 1 - first).toNat = empty := by
  rw [show (last + 1 - first).toNat = 0 by omega, folded]

theorem factorial_last (n : Int) (h : 1 ≤ n) : factorial n = factorial (n - 1) * n := folded_last _ _ _ _ _ h

theorem factorial_pos (n : Int) : 0 < factorial n := by
  unfold factorial productOver
  induction (n + 1 - 1).toNat with
  | zero => exact Int.one_pos
  | succ k earlier => exact Int.mul_pos earlier (by simp only; omega)

theorem induct (P : Int → Prop) (low : Int) (step : ∀ n, low ≤ n → (∀ m, low ≤ m → m < n → P m) → P n)
    (n : Int) (h : low ≤ n) : P n :=
  step n h fun m above _ => induct P low step m above
termination_by (n - low).toNat
decreasing_by omega

section
variable {R : Type} [CommRing R] [LE R] [LT R] [LawfulOrderLT R] [IsLinearOrder R] [OrderedRing R]

theorem cast_order (a b : Int) : ((a : R) ≤ b ↔ a ≤ b) ∧ ((b : R) ≤ a ↔ b ≤ a) := by
  have := OrderedRing.le_of_intCast_le_intCast (R := R)
  have := OrderedRing.lt_of_intCast_lt_intCast (R := R)
  have one (a b : Int) : (a : R) ≤ b ↔ a ≤ b :=
    ⟨OrderedRing.le_of_intCast_le_intCast a b, fun h => Classical.byContradiction fun _ =>
      absurd (this b a (by grind only)) (by omega)⟩
  exact ⟨one a b, one b a⟩

theorem mul_signs (a b : R) : (0 < a → 0 < b → 0 < a * b) ∧ (0 ≤ a → 0 ≤ b → 0 ≤ a * b) ∧ (a * b = 0 ↔ a = 0 ∨ b = 0) := by
  refine ⟨OrderedRing.mul_pos, OrderedRing.mul_nonneg, fun h => ?_, by grind⟩
  have := OrderedRing.mul_pos_iff (a := a) (b := b)
  have := OrderedRing.mul_pos_iff (a := -a) (b := b)
  grind

theorem pow_signs (a : R) (n : Nat) :
    (0 ≤ a → 0 ≤ a ^ n) ∧ (a ^ n = 0 ↔ a = 0 ∧ n ≠ 0) ∧ (n % 2 = 0 → 0 ≤ a ^ n) := by
  have plain (a : R) (n : Nat) : (0 ≤ a → 0 ≤ a ^ n) ∧ (a ^ n = 0 ↔ a = 0 ∧ n ≠ 0) := by
    induction n with
    | zero => rw [Semiring.pow_zero]; grind
    | succ n earlier =>
      rw [Semiring.pow_succ, (mul_signs _ _).2.2, earlier.2]
      exact ⟨fun h => OrderedRing.mul_nonneg (earlier.1 h) h, by grind only⟩
  refine ⟨(plain a n).1, (plain a n).2, fun h => ?_⟩
  rw [show n = n / 2 + n / 2 by omega, Semiring.pow_add, ← Semiring.pow_two]
  exact OrderedRing.sq_nonneg

theorem pow_increasing (a b : R) (n : Nat) (ha : 0 ≤ a) (h : a < b) : a ^ (n + 1) < b ^ (n + 1) := by
  induction n with
  | zero => grind
  | succ n earlier =>
    rw [Semiring.pow_succ a, Semiring.pow_succ b]
    have := OrderedRing.mul_le_mul_of_nonneg_left (show a ≤ b by grind only) ((pow_signs a (n + 1)).1 ha)
    have := OrderedRing.mul_lt_mul_of_pos_right earlier (show 0 < b by grind only)
    exact Std.lt_of_le_of_lt ‹_› this

end

theorem pow_linear {R : Type} [CommRing R] (b : R) (e n : Int) (c d : Nat) (hn : 0 ≤ n) (h : e = c * n + d) :
    b ^ e.toNat = (b ^ n.toNat) ^ c * b ^ d := by
  obtain ⟨k, rfl⟩ := Int.eq_ofNat_of_zero_le hn
  rw [show e.toNat = c * k + d by rw [h]; exact_mod_cast Int.toNat_natCast _, Int.toNat_natCast, Semiring.pow_add]
  clear h
  congr 1
  induction c with
  | zero => simp [Semiring.pow_zero]
  | succ c earlier => rw [Nat.succ_mul, Semiring.pow_add, earlier, Semiring.pow_succ]

theorem div_signs {R : Type} [Field R] [LE R] [LT R] [LawfulOrderLT R] [IsLinearOrder R] [OrderedRing R] (a b : R) :
    (0 ≤ a → 0 ≤ b → 0 ≤ a / b) ∧ (a / b = 0 ↔ a = 0 ∨ b = 0) := by
  rw [Field.div_eq_mul_inv, (mul_signs _ _).2.2, Field.inv_eq_zero_iff]
  exact ⟨fun ha hb => OrderedRing.mul_nonneg ha (Field.IsOrdered.inv_nonneg_iff.mpr hb), Iff.rfl⟩

section
variable {R : Type} [Field R] {a b m n d e : R}

/-- `a` is `n / d`. -/
def Ratio (a n d : R) : Prop := d ≠ 0 ∧ a * d = n

theorem ratio_whole (a : R) : Ratio a a 1 := by unfold Ratio; grind

theorem ratio_neg (p : Ratio a m d) : Ratio (-a) (-m) d := by unfold Ratio at *; grind

theorem ratio_add (p : Ratio a m d) (q : Ratio b n e) : Ratio (a + b) (m * e + n * d) (d * e) := by
  unfold Ratio at *; grind

theorem ratio_sub (p : Ratio a m d) (q : Ratio b n e) : Ratio (a - b) (m * e - n * d) (d * e) := by
  unfold Ratio at *; grind

theorem ratio_mul (p : Ratio a m d) (q : Ratio b n e) : Ratio (a * b) (m * n) (d * e) := by unfold Ratio at *; grind

theorem ratio_div (p : Ratio a m d) (q : Ratio b n e) (h : b ≠ 0) : Ratio (a / b) (m * e) (d * n) := by
  unfold Ratio at *; grind

theorem ratio_pow (k : Nat) (p : Ratio a m d) : Ratio (a ^ k) (m ^ k) (d ^ k) :=
  ⟨fun h => p.1 (Field.of_pow_eq_zero d k h), by rw [← CommSemiring.mul_pow, p.2]⟩

theorem ratio_eq (p : Ratio a m d) (q : Ratio b n e) (h : m * e = n * d) : a = b := by unfold Ratio at *; grind

end

section
variable {a b c d m : Int}

theorem mod_neg (h : a % m = b % m) : -a % m = -b % m := by
  rw [← Int.zero_sub a, ← Int.zero_sub b, Int.sub_emod, h, ← Int.sub_emod]

theorem mod_add (h : a % m = b % m) (g : c % m = d % m) : (a + c) % m = (b + d) % m := by
  rw [Int.add_emod, h, g, ← Int.add_emod]

theorem mod_sub (h : a % m = b % m) (g : c % m = d % m) : (a - c) % m = (b - d) % m := by
  rw [Int.sub_emod, h, g, ← Int.sub_emod]

theorem mod_mul (h : a % m = b % m) (g : c % m = d % m) : a * c % m = b * d % m := by
  rw [Int.mul_emod, h, g, ← Int.mul_emod]

theorem mod_pow (k : Nat) (h : a % m = b % m) : a ^ k % m = b ^ k % m := by
  induction k with
  | zero => simp
  | succ k earlier => rw [Int.pow_succ, Int.pow_succ]; exact mod_mul earlier h

theorem mod_cycle (lead cycle : Nat) (repeats : a ^ (lead + cycle) % m = a ^ lead % m) (same : c % cycle = d % cycle)
    (late : c = d ∨ lead ≤ c ∧ lead ≤ d) : a ^ c.toNat % m = a ^ d.toNat % m := by
  have turns (q r : Nat) : a ^ (lead + r + cycle * q) % m = a ^ (lead + r) % m := by
    induction q with
    | zero => rfl
    | succ q earlier =>
      rw [← earlier, show lead + r + cycle * (q + 1) = lead + cycle + (r + cycle * q) by grind, Nat.add_assoc lead r,
        Int.pow_add, Int.pow_add a lead (r + _)]
      exact mod_mul repeats rfl
  have short (e : Int) (h : lead ≤ e) : a ^ e.toNat % m = a ^ (lead + ((e - lead) % cycle).toNat) % m := by
    obtain ⟨k, hk⟩ := Int.eq_ofNat_of_zero_le (show 0 ≤ e - lead by omega)
    rw [hk, ← Int.natCast_emod, Int.toNat_natCast, ← turns (k / cycle), Nat.add_assoc, Nat.mod_add_div]
    congr 2; omega
  rcases late with rfl | ⟨hc, hd⟩
  · rfl
  · rw [short c hc, short d hd, mod_sub same rfl]

end

theorem divisor_size (d n : Int) (h : d ∣ n) (zero : n ≠ 0) : -(n.natAbs : Int) ≤ d ∧ d ≤ n.natAbs := by
  have := Nat.le_of_dvd (by omega) (Int.natAbs_dvd_natAbs.mpr h)
  omega

theorem whole_root (a b c : Int) (n : Nat) (h : a ^ (n + 1) = c * b ^ (n + 1)) (zero : b ≠ 0) : ∃ k, k ^ (n + 1) = c := by
  obtain ⟨k, rfl⟩ := (Int.pow_dvd_pow_iff (Nat.succ_ne_zero n)).mp (h ▸ Int.dvd_mul_left _ _ : b ^ (n + 1) ∣ a ^ (n + 1))
  rw [Int.mul_pow, Int.mul_comm] at h
  exact ⟨k, Int.eq_of_mul_eq_mul_right (Int.pow_ne_zero zero) h⟩

theorem rat_fraction (x : Rat) : ∃ top bottom : Int, bottom ≠ 0 ∧ x * bottom = top := by
  have zero : (x.den : Int) ≠ 0 := by have := x.den_nz; omega
  refine ⟨x.num, x.den, zero, ?_⟩
  conv => lhs; lhs; rw [← Rat.num_divInt_den x, Rat.divInt_eq_div]
  exact Rat.div_mul_cancel (by simpa using x.den_nz)

theorem coprime_of (a b u v : Int) (h : u * a + v * b = 1) : (Int.gcd a b : Int) = 1 :=
  Int.eq_one_of_dvd_one (by omega)
    (h ▸ Int.dvd_add (Int.dvd_mul_of_dvd_right (Int.gcd_dvd_left a b)) (Int.dvd_mul_of_dvd_right (Int.gcd_dvd_right a b)))

section
variable {R : Type} [Field R] [LE R] [LT R] [LawfulOrderLT R] [IsLinearOrder R] [OrderedRing R] [Logarithms R]

theorem ln_one : Logarithms.ln (1 : R) = 0 := by
  have := Logarithms.product (1 : R) 1 (by grind) (by grind)
  grind

theorem ln_pow (x : R) (n : Nat) (h : 0 < x) : Logarithms.ln (x ^ n) = OfNat.ofNat n * Logarithms.ln x := by
  induction n with
  | zero => rw [Semiring.pow_zero, ln_one, Semiring.zero_mul]
  | succ n earlier =>
    have := pow_signs x n
    rw [Semiring.pow_succ, Logarithms.product _ _ (by grind only) h, earlier, Semiring.ofNat_succ,
      Semiring.right_distrib, Semiring.one_mul]

theorem ln_div (x y : R) (hx : 0 < x) (hy : 0 < y) : Logarithms.ln (x / y) = Logarithms.ln x - Logarithms.ln y := by
  have := div_signs x y
  have := Logarithms.product (x / y) y (by grind only) hy
  rw [Field.div_mul_cancel (by grind only)] at this
  grind only

end
