"""Reading and writing graphs: edge lists, time binning and the stored format."""
