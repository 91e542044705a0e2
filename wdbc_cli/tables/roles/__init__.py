"""What the columns are: the diagnosis, the patients, the features and their prices."""
