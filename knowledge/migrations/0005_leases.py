from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('knowledge', '0004_earlier_edits'),
    ]

    operations = [
        migrations.RenameField(
            model_name='import',
            old_name='tries',
            new_name='crashes',
        ),
        migrations.AddField(
            model_name='import',
            name='fence',
            field=models.PositiveIntegerField(default=0, help_text='Rises with each claim; older ones cannot write.'),
        ),
        migrations.AddField(
            model_name='import',
            name='lease_until',
            field=models.DateTimeField(blank=True, null=True),
        ),
    ]
