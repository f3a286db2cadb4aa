"""The stages that analyses share: from inputs to tokens and models, and publishing."""
