"""The stages that DVC runs, and their record in MLflow. docs/pipeline.md explains them."""
