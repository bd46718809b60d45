"""What ``dvc.yaml`` runs."""
