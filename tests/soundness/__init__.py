"""The soundness campaign, which `docs/soundness.md` describes."""
